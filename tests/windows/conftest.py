"""These tests run on Windows, or under Wine, where bridge.c stands in for the compilers."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from on_windows import HERE, ROOT, UNDER_WINE, in_windows

MINGW = "x86_64-w64-mingw32-"
FROM_UCRT = "malloc calloc realloc free memcpy memset memcmp rand srand exit getenv strtoul"
FROM_UCRT += " _errno _aligned_malloc _aligned_realloc _aligned_free"


def run(*command):
    return subprocess.check_output([*map(str, command)], text=True).strip()


def make_compilers(folder):
    resources = ROOT / "harness/base/os/windows"
    run(MINGW + "windres", "-I", resources, resources / "manifest.rc", folder / "manifest.o")
    run(MINGW + "gcc-posix", HERE / "bridge.c", folder / "manifest.o", "-o", folder / "gcc.exe")
    for name in ("g++", "as", "clang", "clang-cl", "lld-link"):
        shutil.copy(folder / "gcc.exe", folder / f"{name}.exe")
    libraries = ("libstdc++-6.dll", "libwinpthread-1.dll")
    found = [Path(run(MINGW + "g++-posix", f"-print-file-name={it}")) for it in libraries]
    folders = [folder, *(it.resolve().parent for it in found)]
    os.environ["WINEPATH"] = ";".join(map(in_windows, folders))
    os.environ["BRIDGE_FOLDER"] = in_windows(folder)
    os.environ["BRIDGE_SCRIPT"] = in_windows(HERE / "bridge.py")


def make_sdk(folder):
    os.environ.update(INCLUDE=str(HERE / "sdk"), LIB=str(folder))
    (folder / "ucrt.def").write_text("LIBRARY ucrtbase.dll\nEXPORTS\n" + FROM_UCRT)
    target = "--target=x86_64-pc-windows-msvc"
    run("clang", target, "-O1", "-c", HERE / "sdk/start_up.c", "-o", folder / "start_up.obj")
    make = ("lld-link", "/lib", "/machine:x64")
    run("lld-link", "/machine:x64", f"/def:{folder}/ucrt.def", f"/out:{folder}/oldnames.lib")
    run(*make, folder / "start_up.obj", f"/out:{folder}/msvcrt.lib")
    kernel = run(MINGW + "gcc-posix", "-print-file-name=libkernel32.a")
    shutil.copy(kernel, folder / "kernel32.lib")


def start_wine(folder):
    os.environ.update(
        WINEPREFIX=str(folder / "wine"),
        WINEDEBUG="-all",
        WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=",
        WINE_TEMPORARY_FOLDER=str(folder / "temporary"),
        LC_ALL="C.UTF-8",
    )
    temporary = ("/v", "TMP", "/d", in_windows(folder / "temporary"), "/f")
    # Its services outlast each program, and must not hold on to a test's pipes.
    for command in (
        ("wine", "wineboot", "--init"),
        ("wineserver", "--wait"),
        ("wineserver", "--persistent"),
        ("wine", "winecfg", "-v", "win10"),
        ("wine", "reg", "add", "HKCU\\Environment", *temporary),
    ):
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)


@pytest.fixture(scope="session", autouse=True)
def _wine():
    if not UNDER_WINE:
        yield
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "temporary").mkdir()
        make_compilers(folder)
        make_sdk(folder)
        try:
            start_wine(folder)
            yield
        finally:
            subprocess.run(["wineserver", "--kill"], check=False)
            subprocess.run(["wineserver", "--wait"], check=False)


@pytest.fixture(autouse=True)
def _in_awkward_folder(tmp_path, monkeypatch):
    folder = tmp_path / "Zoë's 游戏 files"
    folder.mkdir()
    monkeypatch.chdir(folder)
