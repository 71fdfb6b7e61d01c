{ One thread that uses 0.3 s of CPU. }
program spinner;
{$mode objfpc}
{$linklib gmon2}
uses cthreads, linux, unixtype;

function spin(unused: pointer): ptrint;
var
  used: timespec;
  i: longint;
begin
  repeat
    for i := 1 to 1000000 do result := i;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, @used);
  until (used.tv_sec > 0) or (used.tv_nsec > 300000000);
end;

begin
  WaitForThreadTerminate(BeginThread(@spin), 0);
end.
