"""Makes the package's wheel and source archive for pip, by the hooks of PEP 517 and PEP 660.

With any other backend pip would first download that backend, and a cluster's nodes have no index to
download from. The metadata is also what `cmake --install` writes.
"""
import base64
import hashlib
import io
import re
import tarfile
import zipfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
ROOT = FOLDER.parent
VERSION = re.findall(r"project\(limn VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text("utf-8"))[
    0
]
NAME = f"limn-{VERSION}"
METADATA = (FOLDER / "METADATA.in").read_text().replace("@PROJECT_VERSION@", VERSION).encode()
WHEEL = b"Wheel-Version: 1.0\nGenerator: limn\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def package_files() -> list[Path]:
    return sorted([*FOLDER.glob("limn*/*.py"), *FOLDER.glob("limn*/py.typed")])


def write_wheel(folder: str, files: dict[str, bytes]) -> str:
    info = f"{NAME}.dist-info"
    files[f"{info}/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    files[f"{info}/METADATA"] = METADATA
    files[f"{info}/WHEEL"] = WHEEL
    files[f"{info}/entry_points.txt"] = (FOLDER / "entry_points.txt").read_bytes()
    record = ""
    for name, contents in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=")
        record += f"{name},sha256={digest.decode()},{len(contents)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    path = Path(folder, f"{NAME}-py3-none-any.whl")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, contents in files.items():
            wheel.writestr(name, contents)
    return path.name


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    files = {str(path.relative_to(FOLDER)): path.read_bytes() for path in package_files()}
    return write_wheel(wheel_directory, files)


def build_editable(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    return write_wheel(wheel_directory, {"limn.pth": bytes(FOLDER) + b"\n"})


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    own = [ROOT / name for name in ("CMakeLists.txt", "LICENSE", "pyproject.toml")]
    own += [FOLDER / "METADATA.in", FOLDER / "entry_points.txt", Path(__file__).resolve()]
    path = Path(sdist_directory, f"{NAME}.tar.gz")
    with tarfile.open(path, "w:gz") as archive:
        for file in own + package_files():
            archive.add(file, f"{NAME}/{file.relative_to(ROOT)}")
        info = tarfile.TarInfo(f"{NAME}/PKG-INFO")
        info.size = len(METADATA)
        archive.addfile(info, io.BytesIO(METADATA))
    return path.name
