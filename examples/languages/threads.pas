{ Four threads, whose calls are counted even where an exception ends them. }
program threads;
{$mode objfpc}
uses cthreads, sysutils;

var refused: longint = 0;

procedure check(number: longint);
begin
  if number mod 1000 = 0 then
    raise ERangeError.Create('a round number');
end;

function work(unused: pointer): ptrint;
var number: longint;
begin
  for number := 1 to 250000 do
    try
      check(number);
    except
      on ERangeError do InterlockedIncrement(refused);
    end;
  result := 0;
end;

var
  workers: array[1..4] of TThreadID;
  i: longint;
begin
  for i := 1 to 4 do workers[i] := BeginThread(@work);
  for i := 1 to 4 do WaitForThreadTerminate(workers[i], 0);
  if refused <> 1000 then halt(1);
end.
