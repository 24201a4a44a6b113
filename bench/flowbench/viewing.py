"""How long the views of a large profile take."""

import re
from statistics import median

from .cc1 import Builds
from .cost import resources
from .gcc import Variant
from .table import print_table
from .tools import Failure, run

# It runs after the page has drawn its first function, and lays that out.
PROBE = """<script>
document.body.textContent = `opened ${document.querySelectorAll("tr").length} `
  + `${document.body.offsetHeight} ${performance.now()}`;
</script>"""


def report_viewing(builds: Builds) -> None:
    counting = Variant("lines-gen", ["--generate=all", "-gline-tables-only"],
                       ours=True, from_source=True)
    folder, program = builds.folder / counting.name, builds.program(counting)
    counts, page = folder / "cc1.fkprof", folder / "cc1.html"
    counts.unlink(missing_ok=True)
    builds.train(program, FLOWKEEP_PROFILE=counts)
    views: dict[str, list[str]] = {
        "show": [], "annotate": [], "report": ["-o", str(page)]}
    print_table(
        f"Views of cc1's profile ({counts.stat().st_size / 1e6:.0f} MB)",
        ["command", "processor seconds", "megabytes"],
        [[verb, *(f"{cost:.1f}" for cost in resources(
            [builds.tools.flowkeep, verb, counts, *more]))]
         for verb, more in views.items()])

    probed = page.with_suffix(".probed.html")
    probed.write_text(page.read_text() + PROBE)
    times = []
    for _ in range(5):
        shown = re.search(r"opened [1-9]\d* \d+ ([\d.]+)", run(
            "chromium", "--headless", "--no-sandbox", "--disable-gpu",
            "--disable-background-networking", "--dump-dom",
            f"--user-data-dir={folder / 'chromium'}", probed.as_uri()))
        if not shown:
            raise Failure(f"{page} shows no function")
        times.append(float(shown[1]) / 1000)
    print(f"The page has {page.stat().st_size / 1e6:.0f} MB, and opens in "
          f"{median(times):.1f} s.")
