"""Makes the self-contained wheel, on Debian: `make wheel`, or build_wheel.py FOLDER [PLAIN.whl].

pip builds a plain wheel unless one is given. It gets a font and the licences of the libraries that
it needs, and auditwheel then copies those libraries in.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from zipfile import ZipFile

from auditwheel import policy
from auditwheel.libc import Libc
from auditwheel.main import main as auditwheel

SCRIPTS = Path(__file__).resolve().parent
FONTS = Path("/usr/share/fonts/truetype/liberation2")
# manylinux also counts on GLib, Expat and X11, which slim containers and cluster nodes lack.
ON_EVERY_HOST = re.compile(r"lib(c|m|mvec|dl|rt|pthread|resolv|gcc_s|stdc\+\+|z)\.so")
NOTICE = """\
This wheel carries unmodified builds of these Debian packages' shared libraries and fonts; only the
names by which the libraries find each other are changed. Each package's copyright file lies beside
this one, and the licences that those cite are in common-licenses/. You may replace any library in
emotopic.libs/ with your own build. `apt-get source SOURCE=VERSION` fetches a package's source.
libcom_err is under an MIT-style licence, which Debian's file leaves out: see NOTICE in e2fsprogs.
It is copyright the Student Information Processing Board of the Massachusetts Institute of
Technology. Of a choice of licences, the wheel takes the one named below, and never the GPL. It is
based in part on the work of the FreeType Team, under the FreeType License.

"""


def output(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout


def needed_libraries(native: Path) -> set[Path]:
    listing = output("ldd", *native.glob("lib/*.so"))
    found = {Path(path).resolve() for path in re.findall(r"=> (/\S+)", listing)}
    return {p for p in found if not ON_EVERY_HOST.match(p.name) and not p.is_relative_to(native)}


def packages_of(files: set[Path]) -> list[str]:
    """dpkg knows a file under /lib or under /usr/lib, whichever its package names."""
    owners = output("dpkg", "-S", *(f"*{str(path).removeprefix('/usr')}" for path in files))
    return sorted({line.partition(":")[0] for line in owners.splitlines()})


def allowed_licences() -> dict[str, str]:
    text = re.sub(r"#.*\n", "", (SCRIPTS / "wheel-libraries.txt").read_text()).replace("\n  ", " ")
    groups = (line.partition(": ") for line in text.splitlines())
    return {package: licence for licence, _, names in groups for package in names.split()}


def add_licences(packages: list[str], folder: Path) -> None:
    allowed = allowed_licences()
    if unknown := [package for package in packages if package not in allowed]:
        sys.exit(f"read the licences of {', '.join(unknown)}, and list them in wheel-libraries.txt")
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    lines = []
    for package in packages:
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / package)
        source = output("dpkg-query", "-Wf", "${source:Package}=${source:Version}", package)
        lines.append(f"{package} (source {source}): {allowed[package]}\n")
    (folder / "README").write_text(NOTICE + "".join(lines))


def repair(wheel: Path, work: Path) -> Path:
    """auditwheel has no option for a shorter list of host libraries, so it gets another file."""
    policies = json.loads(policy._POLICY_JSON_MAP[Libc.GLIBC].read_text())
    for each in policies:
        each["lib_whitelist"] = list(filter(ON_EVERY_HOST.match, each["lib_whitelist"]))
    policy._POLICY_JSON_MAP[Libc.GLIBC] = work / "policy.json"
    (work / "policy.json").write_text(json.dumps(policies))
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"  # for patchelf
    sys.argv = ["auditwheel", "repair", str(wheel), "-w", str(work / "repaired")]
    if auditwheel():
        sys.exit("auditwheel failed")
    return next((work / "repaired").glob("*.whl"))


def build(work: Path, plain: str | None) -> Path:
    python = sys.executable, "-m"
    if not plain:
        without_cuda = "--config-settings=cmake.define.EMO_CUDA=OFF"
        output(*python, "pip", "wheel", "--no-deps", without_cuda, "-w", work, SCRIPTS.parent)
    output(*python, "wheel", "unpack", "-d", work / "tree", plain or next(work.glob("*.whl")))
    tree = next((work / "tree").iterdir())
    native = tree / "emotopic/native"
    libraries = needed_libraries(native)
    fonts = {FONTS / f"LiberationSans-{style}.ttf" for style in ("Regular", "Bold", "Italic")}
    (native / "lib/fonts").mkdir()
    for font in fonts:
        shutil.copy(font, native / "lib/fonts")
    add_licences(
        packages_of(libraries | fonts), next(tree.glob("*.dist-info")) / "licenses/bundled"
    )
    output(*python, "wheel", "pack", "-d", work / "tree", tree)

    wheel = repair(next((work / "tree").glob("*.whl")), work)
    with ZipFile(wheel) as archive:
        carried = [name for name in archive.namelist() if re.match(r"emotopic\.libs/.", name)]
    if len(carried) != len(libraries):
        sys.exit(f"the wheel carries {len(carried)} libraries, with licences for {len(libraries)}")
    return wheel


def main(folder: str, plain: str | None = None) -> None:
    # Debian's alternatives may point at OpenBLAS or MKL, which are far larger and not listed.
    system = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"))
    os.environ["LD_LIBRARY_PATH"] = f"{system / 'lapack'}:{system / 'blas'}"
    Path(folder).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        print(shutil.copy(build(Path(work).resolve(), plain), folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
