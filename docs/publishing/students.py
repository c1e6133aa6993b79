"""The student edition: the course and all that runs it, with no solutions or answers."""

from pathlib import Path

import nbformat

from publishing import ROOT, TEMPLATES
from publishing.markup import relink, without_folds
from publishing.sources import LESSONS_NEED, copy, files, place, prose, title, unrun

LESSONS, FIRST_PAGE = None, "README.md"
LEFT_OUT = r"(solution|answer)s?\b.*"
MANUAL = ["glossary", "api", "reading", "report", "partitions", "migrating", "method", "benchmarks"]
LIBRARY = ["basketlib/**/*.py", "basketlib/*/*.html", "basketlib/*/*.js", "basketlib/py.typed"]
SET_UP = ["binder/run.py", "binder/warm_up.py", "binder/postBuild", "binder/start"]
SET_UP += ["binder/runtime.txt", "binder/*_config.json"]
SET_UP += ["pyproject.toml", "requirements.txt", "LICENSE"]


def build(folder: Path, lessons: list[Path]) -> None:
    copied = files([*LIBRARY, *SET_UP, *LESSONS_NEED, "docs/*.png"])
    manual = [ROOT / f"docs/{name}.md" for name in MANUAL]
    kept = {*copied, *manual, *lessons, ROOT / "README.md"}

    def edited(markdown: str, page: Path) -> str:
        markdown = without_folds(markdown, LEFT_OUT)
        return relink(markdown, page, lambda file, address: address if file in kept else None)

    copy(copied, folder)
    titles = {}
    for path in lessons:
        lesson = unrun(path)
        for cell in prose(lesson):
            cell.source = edited(cell.source, path)
        lesson.cells = [cell for cell in lesson.cells if cell.source]
        nbformat.write(lesson, place(path, folder))
        titles[f"notebooks/{path.name}"] = title(lesson.cells[0].source)
    for path in manual:
        text = edited(path.read_text("utf-8"), path)
        place(path, folder).write_text(text + "\n", "utf-8")
        titles[f"docs/{path.name}"] = title(text)
    readme = TEMPLATES.get_template("students.md").render(titles=titles)
    (folder / "README.md").write_text(readme, "utf-8")
