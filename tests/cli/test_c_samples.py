"""The libraries as a C or C++ program sees them: the examples, the headers and the symbols."""

import re
import shlex
import shutil
import subprocess
import textwrap

import numpy as np
import pytest
from PIL import Image

import tensor_models
from support import BUILD, IS_SANITIZED, ROOT, noise, read_json_lines, run

pytestmark = pytest.mark.skipif(IS_SANITIZED, reason="these link against the plain libraries")

HEADERS = sorted((ROOT / "include").glob("*.h"))
MANUAL = (ROOT / "man/libimgpre.3").read_text()
SHARED, STATIC = BUILD / "libimgpre.so", BUILD / "libimgpre.a"


def output_of(*command):
    result = subprocess.run(command, capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


def compiler(standard):
    name, language = ("c++", "c++") if "++" in standard else ("cc", "c")
    if not shutil.which(name):
        pytest.skip(f"no {name}")
    flags = ["-Wall", "-Wpedantic", "-Werror", f"-std={standard}", "-I", ROOT / "include"]
    return [name, *flags, "-x", language]


def public_functions():
    return {name for h in HEADERS for name in re.findall(r"\b(imgpre_\w+)\(", h.read_text())}


@pytest.fixture(params=["c11 static", "c11 shared", "c++20 shared"])
def build(request, tmp_path):
    standard, linking = request.param.split()
    libraries = [SHARED, f"-Wl,-rpath,{BUILD}"]
    if linking == "static":
        needed = re.findall(r"NEEDED\s+(lib\S+)", output_of("objdump", "-p", SHARED).decode())
        libraries = [STATIC, *(f"-l:{name}" for name in needed)]

    def build(name):
        source = ROOT / "samples" / "c" / f"{name}.c"
        output_of(*compiler(standard), source, "-x", "none", *libraries, "-o", tmp_path / name)
        return tmp_path / name

    return build


def test_chain_gives_the_tensor_of_the_command_line(build, tmp_path):
    paths = [tmp_path / "a.jpg", tmp_path / "b.png"]
    for seed, path in enumerate(paths):
        Image.fromarray(noise(60, 45, seed=seed)).save(path)
    chain = "resize --short 40 + crop --center 32 + tensorize --mean 0.5 --std 0.25 --dtype f16"
    run(*chain.split(), *paths, "-o", tmp_path / "x.npy")
    assert output_of(build("chain"), chain, *paths) == np.load(tmp_path / "x.npy").tobytes()


def test_loader_goes_through_the_epochs_of_the_command_line(build, tmp_path):
    photos, expected = ROOT / "samples/images/photos", []
    for epoch in range(2):
        options = ["--labels", "dirs", "--shuffle", "--epoch", epoch, "-o", tmp_path / "x.npy"]
        run("tensorize", "--size", 8, photos, *options)
        expected += [f"{x['name']} {x['label']}" for x in read_json_lines(tmp_path / "x.npy.jsonl")]
    assert output_of(build("loader"), photos).decode().splitlines() == expected


def test_group_norm_prints_the_known_case(build):
    assert output_of(build("group_norm")).decode().splitlines() == [
        "mean 6.5, rstd 0.28968, first -1.5933",
        "mean 18.5, rstd 0.28968, first -1.5933",
    ]


def test_bicubic_prints_the_doubled_window(build):
    printed = np.loadtxt(output_of(build("bicubic")).decode().splitlines())
    expected = tensor_models.bicubic(np.array([[1, 2], [3, 4]]), (4, 4))
    np.testing.assert_allclose(printed, expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize("standard", ["c99", "c++11"])
def test_each_header_compiles_alone(standard):
    output_of(*compiler(standard), "-Wextra", "-fsyntax-only", *HEADERS)


@pytest.mark.parametrize("library, option", [(SHARED, "--dynamic"), (STATIC, "--extern-only")])
def test_only_the_public_functions_are_exported(library, option):
    lines = output_of("nm", "--defined-only", option, library).decode().splitlines()
    assert {line.split()[2] for line in lines if len(line.split()) == 3} == public_functions()


def test_soname():
    assert re.search(r"SONAME\s+libimgpre\.so\.1\n", output_of("objdump", "-p", SHARED).decode())


def test_the_manual_declares_every_function_as_its_header_does(tmp_path):
    declared = re.findall(r"^\.Ft (.*)\n\.Fn (\w+) (.*)", MANUAL, re.MULTILINE)
    assert {name for _, name, _ in declared} == public_functions()
    lines = [f"#include <{header.name}>" for header in HEADERS]
    lines += [f"{kind} {name}({', '.join(shlex.split(rest))});" for kind, name, rest in declared]
    (tmp_path / "synopsis.c").write_text("\n".join(lines).replace('"', "") + "\n")
    output_of(*compiler("c99"), "-fsyntax-only", tmp_path / "synopsis.c")


def structs_in(text):
    bare = re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)
    return {name: body.split() for name, body in re.findall(r"struct (\w+) \{([^}]*)", bare)}


def test_the_manual_shows_structs_as_they_are():
    shown = structs_in(MANUAL)
    assert shown and shown.items() <= structs_in("".join(h.read_text() for h in HEADERS)).items()


EXAMPLE_PROGRAM = """#include <err.h>
#include <imgpre.h>
#include <stdio.h>

int main(void)
{
    static char jpeg[1 << 20];
    size_t jpeg_size = fread(jpeg, 1, sizeof jpeg, stdin);
    int i = 3;
    EXAMPLE
    return fwrite(batch[i], sizeof batch[i], 1, stdout) != 1;
}
"""


def test_the_example_of_the_manual(tmp_path):
    (example,) = re.findall(r"\.Bd .*?\n(.*?)\.Ed", MANUAL.split(".Sh EXAMPLES")[1], re.DOTALL)
    source, program = tmp_path / "example.c", tmp_path / "example"
    source.write_text(EXAMPLE_PROGRAM.replace("    EXAMPLE", textwrap.indent(example, "    ")))
    output_of(*compiler("c99"), source, "-x", "none", SHARED, f"-Wl,-rpath,{BUILD}", "-o", program)
    photo = ROOT / "samples/images/photos/day/1.jpg"
    run("tensorize", "--preset", "imagenet", photo, "-o", tmp_path / "x.npy")
    written = subprocess.check_output([program], input=photo.read_bytes())
    assert written == np.load(tmp_path / "x.npy").tobytes()
