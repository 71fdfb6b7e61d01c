"""A workspace that shares builds between tests, and runs as a given user with a given sampler."""

import fcntl
import hashlib
import os
import resource
import shutil

from .paths import LIBDIR
from .profile import Profile
from .workspace import Workspace

NOBODY = 65534


class Lab(Workspace):
    def __init__(self, directory, build_cache):
        super().__init__(directory)
        self.sampler = None
        self._build_cache = build_cache
        # A profile that cannot be written in its place must not end up in the machine's /tmp.
        self._env, self._identity = {"TMPDIR": str(directory / "missing")}, {}

    def become_ordinary_user(self):
        """Programs are started without privileges from now on; tools still run as before."""
        if os.geteuid() != 0:
            return
        os.chown(self.dir, NOBODY, NOBODY)
        self._identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        # The build directory may be closed to other users.
        (self.dir / "lib").mkdir()
        shutil.copy(LIBDIR / "libgmon2.so.0", self.dir / "lib")
        self._env["LD_LIBRARY_PATH"] = str(self.dir / "lib")

    def use_sampler(self, sampler):
        self.sampler = sampler
        self._env["GMON2_SAMPLER"] = sampler

    def build(self, source, *flags, out="prog", **options):
        """Compiles once a session for equal arguments. Local files go by their names alone."""
        if "-static-pie" in flags:
            # glibc crashes in the start-up of a static PIE that has a run path.
            options.setdefault("libs", [f"-L{LIBDIR}", "-lgmon2"])
        key = hashlib.sha256(repr((source, flags, options)).encode()).hexdigest()
        cached = self._build_cache / key
        with open(cached.with_suffix(".lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not cached.exists():
                super().build(source, *flags, out=cached, **options)
        return shutil.copy(cached, self.dir / out)

    def start(self, *arguments, wrapper=(), exe="./prog", env=None, **options):
        """Runs the program under test."""
        env = {**self._env, **(env or {})}
        return self.run(*wrapper, exe, *arguments, env=env, **self._identity, **options)

    def profile(self, *arguments, env=None, messages=0, ours=True, **options):
        """Runs the program and gprof. Asserts the number of messages, and which source ran."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        result = self.start(*arguments, env={"GMON2_VERBOSE": "1", **(env or {})}, **options)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)

        def growth(*fields):
            return sum(getattr(after, field) - getattr(before, field) for field in fields)

        profile = Profile(
            result,
            self.gprof(ours=ours),
            cpu_seconds=growth("ru_utime", "ru_stime"),
            context_switches=growth("ru_nvcsw", "ru_nivcsw"),
        )
        assert len(profile.messages) == messages, result.stderr
        assert self.sampler in (None, profile.summary["sampler"]), result.stderr
        return profile
