"""A program in the background that stops at each meet_test() of programs/process.h."""

PATIENCE = 60


class Running:
    def __init__(self, process):
        self.process = process

    def read_line(self):
        return self.process.stdout.readline().rstrip("\n")

    def await_meeting(self):
        assert self.read_line() == "ready"

    def resume(self):
        self.process.stdin.write("\n")
        self.process.stdin.flush()

    def finish(self, status=0, errors=""):
        _, printed = self.process.communicate(timeout=PATIENCE)
        assert (self.process.returncode, printed) == (status, errors)

    def end_by(self, number):
        self.process.send_signal(number)
        self.process.wait(timeout=PATIENCE)
        self.finish(-number)
