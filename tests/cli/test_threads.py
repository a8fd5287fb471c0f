"""Threads that cannot start, and hosts that fork or have an OpenMP pool of their own."""

import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import BUILD, IMGPRE, IS_SANITIZED, ROOT, apply, assert_same, noise, run
from trees import save

pytestmark = [
    pytest.mark.skipif(IS_SANITIZED, reason="these limit, preload or link the plain programs"),
    pytest.mark.usefixtures("in_empty_folder"),
]

LIBRARY = BUILD / "libimgpre.so"


def compile_tool(name, folder, *flags):
    source = ROOT / f"tests/tools/{name}.c"
    subprocess.run(["cc", source, *flags, "-o", folder / name], check=True)
    return folder / name


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    flags = ["-fopenmp", f"-I{ROOT}/include", LIBRARY, f"-Wl,-rpath,{BUILD}"]
    program = compile_tool("openmp_host", tmp_path_factory.mktemp("host"), *flags)

    def host(case, env=None):
        env = os.environ | (env or {})
        result = subprocess.run([program, case], env=env, capture_output=True, check=False)
        assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")

    return host


@pytest.fixture(scope="module", params=[0, 2])
def few_threads(request, tmp_path_factory):
    flags = ["-shared", "-fPIC", "-ldl"]
    library = compile_tool("few_threads", tmp_path_factory.mktemp("preload"), *flags)
    return {"LD_PRELOAD": str(library), "THREADS_ALLOWED": str(request.param)}


def make_folder(count):
    images = [noise(4, 3, seed=seed) for seed in range(count)]
    for index, image in enumerate(images):
        save(Path(f"in/{index:03}.png"), image)
    return np.stack(images).transpose(0, 3, 1, 2)


def test_the_library_works_in_the_child_of_a_host_that_used_openmp(host):
    host("fork")


def test_the_library_leaves_the_pool_of_its_host_alone(host):
    host("pool")


def test_the_library_carries_on_with_the_threads_that_start(host, few_threads):
    host("64", few_threads)


def test_a_folder_needs_no_more_threads_than_start(few_threads):
    expected = make_folder(30)
    run("tensorize", "--dtype", "u8", "in", "-j", 16, "-o", "out/x.npy", env=few_threads)
    assert_same(np.load("out/x.npy"), expected)


def test_one_image_needs_no_more_threads_than_start(few_threads):
    image = noise(900, 700)
    assert_same(apply("flip --vertical", image, "-j", 16, env=few_threads), image[::-1])


def test_many_threads_fit_a_limit_on_address_space():
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    expected = make_folder(300)
    run("tensorize", "--dtype", "u8", "in", "-j", 256, "-o", "out/x.npy", preexec_fn=limit)
    assert_same(np.load("out/x.npy"), expected)
    assert not list(Path("out").glob(".*"))


@pytest.mark.parametrize("program", [IMGPRE, LIBRARY], ids=["command", "library"])
def test_no_openmp_runtime_is_linked(program):
    headers = subprocess.run(["objdump", "-p", program], capture_output=True, check=True).stdout
    assert b"libjpeg" in headers
    assert b"omp.so" not in headers


@pytest.mark.parametrize(
    ("name", "value", "is_limit"),
    [
        ("OMP_NUM_THREADS", " 1", True),
        ("OMP_NUM_THREADS", "1,8", True),
        ("OMP_THREAD_LIMIT", "1", True),
        *(("OMP_NUM_THREADS", value, False) for value in ["", "0", "-1", "all", "9" * 15]),
    ],
)
def test_openmp_variables_only_lower_the_default(name, value, is_limit, monkeypatch):
    def threads(env):
        report = run("gray", "-v", "in/000.png", env=env).stderr
        return int(report.partition(" thread")[0].split()[-1])

    make_folder(1)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert threads({name: value}) == (1 if is_limit else threads({}))
