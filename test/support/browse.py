"""browse.py PAGE TABLE COLUMN
   or: browse.py PAGE SCRIPT

Opens PAGE in headless Chromium, clicks on the name of a column twice, and
prints that column after each click, and then what else the page holds. A
SCRIPT does its own clicking, and leaves what is to be printed in a <pre>.
"""

import html
import re
import subprocess
import sys
from pathlib import Path

PROBE = """<script>
const table = document.getElementById("%s"), column = %s, lines = [];
for (const click of [1, 2]) {
  table.tHead.rows[0].cells[column].click();
  lines.push([...table.tBodies[0].rows]
             .map(row => row.cells[column].textContent).join(" | "));
}
const count = selector => document.querySelectorAll(selector).length;
lines.push("charts: " + count("svg.chart"),
           "drawings: " + count("details svg"),
           "wrong edges: " + count("g.wrong"), "scripts: " + count("script"),
           "outside: " + count("[src], link, a:not([href^='#'])"),
           ...[...document.querySelectorAll("summary, g.node text")]
              .map(node => node.textContent));
const probed = document.createElement("pre");
probed.textContent = lines.join("\\n");
document.body.replaceChildren(probed);
</script>"""

page = Path(sys.argv[1]).resolve()
probed = page.with_suffix(".probed.html")
probed.write_text(page.read_text() + (
    PROBE % tuple(sys.argv[2:]) if sys.argv[3:]
    else f"<script>{{{Path(sys.argv[2]).read_text()}}}</script>"))
shown = subprocess.run(
    ["chromium", "--headless", "--no-sandbox", "--disable-gpu",
     "--disable-background-networking", "--disable-dev-shm-usage",
     f"--user-data-dir={page.parent}/chromium", "--dump-dom",
     probed.as_uri()], capture_output=True, text=True, timeout=120).stdout
print(html.unescape(re.search(r"<pre>(.*)</pre>", shown, re.S)[1]))
