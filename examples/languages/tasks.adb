--  Four tasks, whose calls are counted even where an exception ends them.
procedure Tasks is
   Round_Number : exception;

   procedure Check (Number : Integer) is
   begin
      if Number mod 1000 = 0 then
         raise Round_Number;
      end if;
   end Check;

   procedure Work is
   begin
      for Number in 1 .. 250_000 loop
         begin
            Check (Number);
         exception
            when Round_Number => null;
         end;
      end loop;
   end Work;

   task type Worker;
   task body Worker is
   begin
      Work;
   end Worker;

   Workers : array (1 .. 4) of Worker;
begin
   null;
end Tasks;
