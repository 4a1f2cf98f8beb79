"""The archive and the Debian package, away from the build tree."""
import re

import pytest

from programs import SOURCES
from toolchains import SHARED, alone
from workspace import BUILD, ROOT

pytestmark = pytest.mark.release_only


@pytest.fixture(scope="module")
def packages():
    folder = SHARED / "packages"
    with alone("packages"):
        newest = max(path.stat().st_mtime for path in BUILD.glob("*") if path.is_file())
        if not list(folder.glob("*.tar.gz")) or folder.stat().st_mtime < newest:
            SHARED.shell(f"rm -rf {folder} && cpack --config {BUILD}/CPackConfig.cmake -B {folder}")
    return folder


@pytest.fixture
def shell(work, packages):
    """Runs commands with the unpacked archive in the place of the build."""
    work.shell(f"mkdir 'any where' && tar xf {packages}/*.tar.gz -C any* --strip-components=1")
    prefix = work / "any where"
    settings = {"PATH": f"{prefix}/bin:/usr/bin", "P": str(prefix), "HOME": str(work.folder)}
    return lambda command: work.shell(command, env=settings)


def test_the_demonstration_and_every_part_work_without_the_build_or_the_source(work, shell):
    work.write(SOURCES)
    work.write(
        {
            "all.sh": """set -e
            limn-demo camera.run/
            limn trace origin camera.run --first-nan
            limn launch "$P/share/limn/examples/triton/add.mlir" --print zeros:4 zeros:4 zeros:4 4
            limn-opt "$P/share/limn/examples/triton/add.mlir" --limn-triton-pipeline
            for compiler in gcc clang-19; do
              limn summary flags ${compiler%-19} --json |
                python3 -c 'import json; print(*json.load(open(0))["flags"], sep="\\n")' > flags
              xargs -d '\\n' -a flags $compiler -g step.c main.c -o app
              limn summary callers app step
            done
            limn listing app --function step
            limn-addr2line -fe app 0 && limn-symbolizer -e app step
            """
        }
    )
    output = shell("strace -f -qq -e trace=%file -o files bash all.sh 2>&1")
    assert "edge: nan" in output and "sum: f32[8]" in output and "llvm.func" in output
    assert (work / "camera.run.html").read_text().startswith("<!doctype html>")
    assert not re.findall(rf'.*"(?:{BUILD}|{ROOT})/.*', (work / "files").read_text())


def test_the_debian_package_depends_on_what_is_linked_and_recommends_what_is_run(work, packages):
    def field(name):
        text = work.shell(f"dpkg-deb --field {packages}/limn_*.deb {name}")
        return {each.split()[0] for each in text.split(",")}

    linked = {"libc6", "libisal2", "libllvm19", "libmlir-19", "libcpp-httplib0.11"}
    assert linked <= field("Depends")
    assert {"clang-19", "picolibc-riscv64-unknown-elf", "python3-numpy"} <= field("Recommends")
    contents = work.shell(f"dpkg-deb --contents {packages}/limn_*.deb")
    for path in [
        "bin/limn",
        "share/doc/limn/copyright",
        "share/limn/view/licences/preact",
        "lib/python3/dist-packages/limn/py.typed",
    ]:
        assert re.search(rf"root/root .* \./usr/{path}\n", contents)


def test_all_programs_tell_one_version(shell):
    version = shell('PKG_CONFIG_PATH="$P/lib/pkgconfig" pkg-config --modversion limn')
    for program in ["limn", "limn-addr2line", "limn-symbolizer", "limn-opt"]:
        assert shell(f"{program} --version") == f"{program} {version}"


def without_code(markdown):
    return re.sub(r"^```.*?^```", "", markdown, flags=re.M | re.S)


def test_the_installed_manual_has_all_that_it_links_to(work, shell):
    pages = list((work / "any where/share/doc/limn").glob("**/*.md"))
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\((?!http)([^)#]+)", without_code(page.read_text()))
    ]
    assert len(links) > 50 and [link for link in links if not link.exists()] == []
    assert "limn-opt" in shell("man limn-opt")


def test_the_manual_page_has_each_option_of_the_help(shell):
    page = shell("MANWIDTH=200 man --warnings limn 2>&1")
    assert "warning" not in page
    section = page.split("limn trace origin DIR")[1].split("limn trace diff")[0]
    options = set(re.findall(r"--[a-z-]+", shell("limn trace origin --help"))) - {"--help"}
    assert len(options) > 5 and options == set(re.findall(r"--[a-z-]+", section))


COMPLETIONS = {
    "limn s": ["serve", "summary", "symbolize"],
    "limn mem ": ["check", "get", "list", "set", "show"],
    "limn symbolize app --s": ["--sysroot"],
    "limn trace profile out --by ": ["function", "inlined", "line", "tile", "wait"],
    "limn summary flags g": ["gcc"],
}


def test_bash_completes(shell):
    def complete(line, typed):
        return shell(
            f"""source "$P/share/bash-completion/completions/limn"
            COMP_LINE='{line}' COMP_POINT={len(line)} _limn limn '{typed}'
            echo ${{COMPREPLY[*]}}"""
        ).split()

    for line, expected in COMPLETIONS.items():
        assert sorted(complete(line, line.split(" ")[-1])) == expected
    assert complete("limn trace profile --by=l", "l") == ["line"]
    assert complete("limn listing an", "an") == []


def test_fish_completes(shell):
    for line, expected in {**COMPLETIONS, "limn listing an": ["any where/"]}.items():
        source = 'source "$P/share/fish/vendor_completions.d/limn.fish"'
        found = shell(f"""fish --no-config -c '{source}; complete -C "{line}"'""")
        assert sorted(each.split("\t")[0] for each in found.splitlines()) == expected


def test_zsh_completes(work, shell):
    work.write(
        {
            "type.zsh": """zmodload zsh/zpty
            zpty inner zsh -f
            zpty -w inner 'fpath+=("$P/share/zsh/vendor-completions")'
            zpty -w inner 'autoload compinit; compinit -uD'
            zpty -w inner 'show() { print -r "<$BUFFER>"; exit }; zle -N show; bindkey ^T show'
            zpty -w -n inner $'limn tra\\tpro\\tan\\t --b\\tl\\t\\C-t'
            zpty -r inner seen '*<limn*>*' && print -r $seen"""
        }
    )
    assert re.search(
        r"<limn trace profile any\\ where/? --by line >", shell("timeout 60 zsh type.zsh")
    )
