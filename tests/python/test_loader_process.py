"""The loader's threads and its host process: stopping, forking, exiting and memory."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from PIL import Image

import imgpre
from loader_files import RANDOM, assert_batches_equal, make_items, make_photos

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def thread_count():
    return len(os.listdir("/proc/self/task"))


def start_script(text):
    script = f"import imgpre, os, sys, threading\nCHAIN = {RANDOM!r}\n{text}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}

    def hear_interrupts():  # which a background job ignores
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [sys.executable, "-c", script]
    return subprocess.Popen(command, text=True, preexec_fn=hear_interrupts, **pipes)  # noqa: PLW1509


def run_script(text):
    with start_script(text) as child:
        try:
            out, errors = child.communicate(timeout=120)
        finally:
            child.kill()
    assert (child.returncode, errors) == (0, "")
    return out


def test_break_and_exceptions_stop_the_threads_and_leave_the_loader_whole():
    make_photos("in", 400)
    loader = imgpre.Loader("in", RANDOM, batch_size=2, threads=2)
    loader.set_epoch(0)
    whole, at_rest = list(loader), thread_count()
    for _ in loader:
        assert thread_count() > at_rest
        break
    with pytest.raises(KeyError):
        for batch in loader:
            batch["missing"]
    iter(loader)
    assert_batches_equal(list(loader), whole)
    # The kernel may list a thread for a moment after it is joined.
    assert any(thread_count() == at_rest for _ in range(100_000))


def test_an_iterable_runs_on_the_caller_s_thread_and_its_exception_comes_through():
    def items():
        for data in make_items(30):
            assert threading.current_thread() is threading.main_thread()
            yield data
        raise ConnectionError("the source broke")

    with pytest.raises(ConnectionError, match="the source broke"):
        list(imgpre.Loader(items(), RANDOM, batch_size=2, threads=3))


def test_it_works_ahead_while_the_caller_keeps_the_gil():
    """The next batch's memory fills while this thread runs nothing but Python."""
    make_photos("in", 8)
    out = run_script("""
blocks = []
def allocate(size):
    blocks.append(bytearray(b"\\xff" * size))
    return blocks[-1]
os.mkfifo("late.jpg")
batches = iter(imgpre.Loader(["in", "late.jpg"], CHAIN, batch_size=3, allocate=allocate))
next(batches)
sys.setswitchinterval(1000)
with open("late.jpg", "wb") as pipe, open("in/cat/000.jpg", "rb") as photo:
    pipe.write(photo.read())
while blocks[2][-4:] == b"\\xff" * 4:
    pass
print(len(list(batches)))
""")
    assert out == "2\n"


def test_ctrl_c_ends_a_wait():
    make_photos("in", 1)
    # Each of a billion results is slow, so the one batch never comes.
    with start_script("""
def endless(data=open("in/cat/000.jpg", "rb").read()):
    for index in range(10**9):
        if index == 4:
            print("waiting", flush=True)
        yield data
chain = "resize --size 900 + median -k 7 + resize --size 1 + tensorize"
try:
    next(iter(imgpre.Loader(endless(), chain, batch_size=10**4, prefetch=1, threads=2)))
except KeyboardInterrupt:
    print("interrupted")
""") as child:
        try:
            assert child.stdout.readline() == "waiting\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60) == ("interrupted\n", "")
        finally:
            child.kill()


def test_the_interpreter_may_exit_in_mid_epoch():
    make_photos("in", 300)
    run_script("""
batches = iter(imgpre.Loader("in", "resize --size 500 + tensorize", batch_size=2, threads=3))
next(batches)
""")


def test_a_fork_s_child_goes_on_with_the_epoch_and_may_start_another():
    make_photos("in", 300)
    out = run_script("""
import warnings
warnings.simplefilter("ignore", DeprecationWarning)
loader = imgpre.Loader("in", CHAIN, batch_size=4, shuffle=True, threads=3)
digest = lambda batches: [batch.images.tobytes() for batch in batches]
loader.set_epoch(0)
whole = digest(loader)
batches = iter(loader)
first = next(batches)
for uses_it in (True, False):
    if os.fork() == 0:
        sys.exit(uses_it and not digest([first, *batches]) == digest(loader) == whole)
    print(os.wait()[1], flush=True)
print(digest([first, *batches]) == whole)
""")
    assert out.split() == ["0", "0", "True"]


def test_a_fork_may_come_while_a_thread_loads_an_optional_library():
    Image.new("RGB", (9, 9)).save("page.tif", compression="tiff_lzw")
    for _ in range(4):
        out = run_script("""
import pathlib, signal, warnings
warnings.simplefilter("ignore")
loader = imgpre.Loader("page.tif", CHAIN)
batches = iter(loader)
for _ in range(5000):
    if "libtiff" in pathlib.Path("/proc/self/maps").read_text():
        break
if os.fork() == 0:
    signal.alarm(60)
    os._exit(len(list(batches)) + len(loader.failures))
print(os.waitstatus_to_exitcode(os.wait()[1]))
""")
        assert out.split() == ["1"]


def test_pickles_and_iterations_side_by_side():
    make_photos("in", 12)
    for source in ("in", make_items(12), (item for item in make_items(12))):
        loader = imgpre.Loader(source, RANDOM, batch_size=5, shuffle=True)
        loader.set_epoch(4)
        whole = list(loader)
        assert_batches_equal(list(pickle.loads(pickle.dumps(loader))), whole)
        assert_batches_equal(pickle.loads(pickle.dumps(whole)), whole)
        for batches in zip(*zip(loader, loader, strict=True), strict=True):
            assert_batches_equal(batches, whole)


def test_memory_stays_flat_over_epochs_and_files():
    make_photos("few", 60, bad=())
    for copy in range(10):
        Path(f"many/{copy}").parent.mkdir(exist_ok=True)
        Path(f"many/{copy}").mkdir()
        for path in Path("few").rglob("*.jpg"):
            os.link(path, f"many/{copy}/{path.name}")
    out = run_script("""
def peak_after(folder, epochs):
    loader = imgpre.Loader(folder, "random-crop --size 160 + tensorize", batch_size=4, threads=2)
    for epoch in range(epochs):
        loader.set_epoch(epoch)
        for batch in loader:
            pass
    with open("/proc/self/status") as status:
        print(status.read().split("VmHWM:")[1].split()[0])
peak_after("few", 2), peak_after("few", 10), peak_after("many", 1)
""")
    first, *later = (int(kilobytes) / 1024 for kilobytes in out.split())
    # Each of those two makes 180 MB of arrays. The threads' queue may take 8 MB, or none.
    assert max(later) < first + 24
