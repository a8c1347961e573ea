"""One thread sleeps and the other loops, below a function of the interpreter's own."""
import pathlib
import threading
import time

from mpi4py import MPI


def nap():
    time.sleep(1000)  # /* sleeps */


def spin(unused):
    pathlib.Path(f"ready-spinner-{MPI.COMM_WORLD.rank}").touch()
    while True: pass  # /* spins */


threading.Thread(target=nap, daemon=True).start()
sorted([1], key=spin)  # /* calls spin */
