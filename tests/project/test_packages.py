"""The archive and the Debian package, away from the build tree."""
import re

import pytest

from manual import BLOCK, subcommands_of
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


def test_each_part_does_its_main_job_without_the_build_or_the_source(work, shell):
    shell(
        f"cp {ROOT}/tests/project/main-jobs . && export PYTHONPATH=$P/lib/python3/dist-packages"
        " && strace -f -qq --seccomp-bpf -e trace=%file -o files ./main-jobs"
    )
    assert not re.findall(rf'.*"(?:{BUILD}|{ROOT})/.*', (work / "files").read_text())


def test_the_debian_package_depends_on_what_is_linked_and_recommends_what_is_run(work, packages):
    def field(name):
        text = work.shell(f"dpkg-deb --field {packages}/limn_*.deb {name}")
        return {each.split()[0] for each in text.split(",")}

    linked = {"libc6", "libisal2", "libllvm19", "libmlir-19"}
    assert linked <= field("Depends") and any("httplib" in each for each in field("Depends"))
    assert {"clang-19", "picolibc-riscv64-unknown-elf", "python3-numpy"} <= field("Recommends")
    contents = work.shell(f"dpkg-deb --contents {packages}/limn_*.deb")
    for path in [
        "bin/limn",
        "share/doc/limn/copyright",
        "share/limn/view/licences/preact",
        "lib/python3/dist-packages/limn/py.typed",
    ]:
        assert re.search(rf"root/root .* \./usr/{path}\n", contents)


def test_all_programs_and_packages_tell_one_version(shell):
    version = shell('PKG_CONFIG_PATH="$P/lib/pkgconfig" pkg-config --modversion limn')
    for program in ["limn", "limn-addr2line", "limn-symbolizer", "limn-opt"]:
        assert shell(f"{program} --version") == f"{program} {version}"
    assert f"  version: {version}" in (ROOT / "conda/recipe.yaml").read_text()
    assert f"## {version}" in (ROOT / "CHANGELOG.md").read_text()


def test_the_installed_manual_has_all_that_it_links_to(work, shell):
    pages = list((work / "any where/share/doc/limn").glob("**/*.md"))
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\((?!http)([^)#]+)", BLOCK.sub("", page.read_text()))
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


def complete_in_bash(shell, line, typed):
    return shell(
        f"""source "$P/share/bash-completion/completions/limn"
        COMP_LINE='{line}' COMP_POINT={len(line)} _limn limn '{typed}'
        echo ${{COMPREPLY[*]}}"""
    ).split()


def test_the_manual_page_and_the_completions_know_each_command(shell):
    page = shell("MANWIDTH=200 man limn")
    groups = [name for name in subcommands_of("limn") if subcommands_of("limn", name)]
    assert groups == ["mem", "trace", "summary"]
    for group in ["", *groups]:
        names = subcommands_of("limn", *group.split())
        start = f"limn {group} " if group else "limn "
        assert set(names) <= set(complete_in_bash(shell, start, ""))
        assert all(re.search(rf"(?m)^ +{start}{name}\b", page) for name in names)


def test_bash_completes(shell):
    for line, expected in COMPLETIONS.items():
        assert sorted(complete_in_bash(shell, line, line.split(" ")[-1])) == expected
    assert complete_in_bash(shell, "limn trace profile --by=l", "l") == ["line"]
    assert complete_in_bash(shell, "limn listing an", "an") == []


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
