// Uses the page of a whole build as a reader would, and prints what it shows.
const lines = [], all = selector => [...document.querySelectorAll(selector)];
const text = selector => all(selector).map(node => node.textContent.trim());
const go = hash => { location.hash = hash; dispatchEvent(new HashChangeEvent("hashchange")); };
const find = words => {
  const search = document.getElementById("search");
  search.value = words;
  search.dispatchEvent(new Event("input"));
  lines.push(`found ${words}: ` + text("#functions a").join(" | "));
};
lines.push(...text("h1, #summary"));
find("nothing");
find("ONERROR");
go(all("#functions a")[0].hash);
lines.push(...text("h2, h3, .problem"),
           ...all("tbody tr").map(row => [...row.cells].map(cell => cell.textContent.trim()).join(" | ")));
all(".paths tbody tr")[0].dispatchEvent(new MouseEvent("mouseenter"));
lines.push(`blocks: ${all(".node").length}, marked: ${all(".node.chosen").length}`);
all(".node")[0].dispatchEvent(new MouseEvent("click"));
lines.push("chosen: " + text(".source .chosen"));
go("#flames");
lines.push(...all(".flames div").map(box => "frame " + box.title));
all(".flames div").at(-1).click();
lines.push(...text("main a"), "outside: " + all("[src], link, a:not([href^='#'])").length,
           "injected: " + (window.injected ?? all("img, b").length));
const probed = document.createElement("pre");
probed.textContent = lines.join("\n");
document.body.replaceChildren(probed);
