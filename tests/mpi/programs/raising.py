"""raising.py WAY: rank 1 meets an exception in that way, and the others go on to a broadcast."""
import atexit
import ctypes
import multiprocessing
import subprocess
import sys
import threading

from mpi4py import MPI

world = MPI.COMM_WORLD


def check(größe):
    raise ValueError(f"größe {größe} is\nsecret \x1b[31m")  # raise


def uncaught():
    check(3)  # uncaught


def barrier_at_exit():
    atexit.register(world.Barrier)
    check(3)


def aborting_hook():
    sys.excepthook = lambda *exception: (print("own hook", flush=True), world.Abort(7))
    check(3)


def in_library():
    subprocess.run(["false"], check=True)  # library


def interrupt():
    raise KeyboardInterrupt  # interrupt


def harmless():
    try:
        check(3)
    except ValueError:
        sys.excepthook(*sys.exc_info())
    thread = threading.Thread(target=uncaught)
    thread.start()
    thread.join()
    ctypes.pythonapi.PyRun_SimpleString(b"1 / 0")
    child = multiprocessing.get_context("fork").Process(target=uncaught)
    child.start()
    child.join()
    assert child.exitcode == 1
    assert subprocess.run([sys.executable, "-c", "1 / 0"]).returncode == 1
    assert "libmpi" not in subprocess.check_output(["cat", "/proc/self/maps"], text=True)
    assert "libmpich" not in open("/proc/self/maps").read() or MPI.get_vendor()[0] == "MPICH"


if sys.argv[1] == "all_interrupted":
    interrupt()
elif sys.argv[1] in ("last", "long"):
    for _ in range(2000 if sys.argv[1] == "long" else 1):
        world.Barrier()
    if world.rank == 1:
        check(3)
else:
    if world.rank == 1:
        globals()[sys.argv[1]]()
    world.bcast(None, root=1)  # bcast
sys.exit(0)
