"""Asks about the loops of a source whose comments name them."""
import json
import re

from summaries import with_plugin


def build(work, compiler, sources, flags=""):
    """Links the sources into one object, `all.o`."""
    work.write(sources)
    objects = [name.rsplit(".")[0] + ".o" for name in sources]
    work.shell(f"{with_plugin(compiler)} {flags} -w -c {' '.join(sources)}")
    work.shell(f"ld -r {' '.join(objects)} -o all.o")


def survey(work, file="all.o"):
    return [json.loads(line) for line in work.limn("summary", "loops", file, "--json").splitlines()]


def marks_in(text):
    """Gives what follows `//:` or `!:` on each line, by the line's number."""
    found = ((number, re.search(r"(?://|!):\s*(.*)", line)) for number, line in numbered(text))
    return {number: match[1] for number, match in found if match}


def numbered(text):
    return enumerate(text.splitlines(), 1)


def brief(verdict):
    """Such as `yes private(t) +(s)`, `no flow(a)` or `unknown`."""
    clauses = verdict["clauses"]
    lists = {each: clauses[each] for each in ("private", "lastprivate")} | clauses["reduction"]
    words = [f"{name}({','.join(names)})" for name, names in lists.items() if names]
    words += [f"{each['kind']}({each['variable'] or ''})" for each in verdict["dependences"]]
    return " ".join([verdict["parallel"], *words, *["assuming"][: len(verdict["assumes"])]])


def assert_marked_verdicts(work, name, text):
    """Each marked line has a loop with the verdict that its comment gives."""
    verdicts = {}
    for each in survey(work):
        if each["file"] == name:
            verdicts.setdefault(each["line"], brief(each))
    lines = dict(numbered(text))
    wrong = [
        f"{number}: {lines[number].strip()} <- {verdicts.get(number)}"
        for number, mark in marks_in(text).items()
        if verdicts.get(number) != mark
    ]
    assert not wrong, "\n".join(wrong)
    assert marks_in(text)
