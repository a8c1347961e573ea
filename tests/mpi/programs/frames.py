"""frames.py PROBE [SAMPLES]: compares the tracer's idea of the stack with Python's own."""
import asyncio
import ctypes
import sys
import threading

without_gil, with_gil = ctypes.CDLL(sys.argv[1]), ctypes.PyDLL(sys.argv[1])
without_gil.probe_identity.restype = ctypes.c_uint64
assert without_gil.probe_start()
n_compared = 0


def compare(*unused):
    global n_compared
    callers, frame = "", sys._getframe(1)
    while frame:
        callers += f"{frame.f_code.co_name} {frame.f_code.co_filename}:{frame.f_lineno}\n"
        frame = frame.f_back
    for probe in without_gil, with_gil:
        text = ctypes.create_string_buffer(1 << 16)
        unmatched, line = probe.probe_stack(text, ctypes.c_size_t(len(text))), sys._getframe().f_lineno
        assert text.value.decode() == f"compare {__file__}:{line}\n{callers}", (text.value, callers)
        assert unmatched == 0, (unmatched, callers)
    n_compared += 1
    return 0


class Größe:
    def __init__(self, act):
        act()

    def __enter__(self):
        compare()

    __exit__ = __getitem__ = __neg__ = __matmul__ = __contains__ = __delitem__ = compare


def 生成(act):
    yield act()
    yield [act() for _ in range(2)]


async def wait():
    await asyncio.sleep(0)
    compare()


def descend(depth, act):
    return descend(depth - 1, act) if depth else act()


class Name(str):
    pass


def compare_all():
    for _ in range(40):  # until the interpreter has specialised the calls
        with Größe(compare) as _, Größe(int):
            list(生成(compare))
    size = Größe(int)
    size[0], -size, size @ size, 0 in size  # rare instructions, in the evaluator's cold part
    del size[0]
    sorted(
        [1, 2],
        key=compare,
    )
    descend(100, compare)
    asyncio.run(wait())
    for name in "é.py", "行列.py", "🧵.py", Name("named.py"):
        exec(compile("\n" * 700 + "compare(\n" + "1 + len(''),\n" * 200 + ")", name, "exec"))


def identity_of(source, name):
    scope = {"probe": without_gil.probe_identity}
    exec(compile(source, name, "exec"), scope)
    return scope["found"]


def churn():
    """Pushes and pops frames of every kind, across the ends of chunks, and frees their code."""
    descend(400, int)
    list(生成(lambda: Größe(int)))
    sorted(range(50), key=lambda k: descend(2, int))
    exec("def f(): return 1\nf()", {})


compare_all()
before = n_compared
thread = threading.Thread(target=compare_all)
thread.start()
thread.join()
assert n_compared == 2 * before
assert len({identity_of("\n" * k + "found = probe()", f"{n}.py") for k in range(20) for n in range(20)}) == 400
assert identity_of("found = probe()", "a.py") == identity_of("found = probe()", "a.py")

samples, whole = (ctypes.c_int.in_dll(with_gil, name) for name in ("n_samples", "n_whole_samples"))
with_gil.probe_interrupt(ctypes.c_long(20000))
while samples.value < int(sys.argv[2] if sys.argv[2:] else 2000):
    churn()
assert whole.value > 0.9 * samples.value, (whole, samples)
print("same")
