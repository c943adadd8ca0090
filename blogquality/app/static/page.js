// What a page does besides keys: ticks that last, parts that fill in later, the archived page.
(() => {
  const all = (selector) => [...document.querySelectorAll(selector)];

  // The ticks are kept in the tab, so that they outlast paging, sorting and filtering.
  function keepTicks(form) {
    const name = `ticks of ${form.dataset.collection}`;
    const ticks = new Set(JSON.parse(sessionStorage.getItem(name) ?? "[]"));
    const boxes = all("input[name=blog]");
    const chosen = document.getElementById("chosen");
    const clear = document.getElementById("untick");
    function show() {
      sessionStorage.setItem(name, JSON.stringify([...ticks]));
      for (const box of boxes) box.checked = ticks.has(box.value);
      form.elements.ticked.value = [...ticks].join(" ");
      const away = ticks.size - boxes.filter((box) => box.checked).length;
      chosen.textContent = ticks.size ? `the ${ticks.size} ticked${away ? `, ${away} of them on other pages` : ""}` : chosen.dataset.all;
      clear.hidden = !ticks.size;
    }
    for (const box of boxes) box.onchange = () => { box.checked ? ticks.add(box.value) : ticks.delete(box.value); show(); };
    clear.onclick = () => { ticks.clear(); show(); };
    show();
  }

  // A part with data-poll is replaced by its like from that address, until that has none.
  async function poll() {
    for (const part of all("[data-poll]")) {
      const text = await fetch(part.dataset.poll).then((answer) => answer.text(), () => "");
      const fresh = new DOMParser().parseFromString(text, "text/html").getElementById(part.id);
      const isInUse = part.querySelector("#archived:not([hidden])");
      if (fresh && !isInUse && fresh.outerHTML !== part.outerHTML) part.replaceWith(fresh);
    }
    if (all("[data-poll]").length) setTimeout(poll, 1000);
  }

  function swap(button) {
    const [text, frame] = button.dataset.swap.split(" ").map((id) => document.getElementById(id));
    if (!frame.src) frame.src = frame.dataset.src;
    [text.hidden, frame.hidden] = [frame.hidden, text.hidden];
    button.setAttribute("aria-pressed", text.hidden);
    if (text.hidden) frame.scrollIntoView({ block: "nearest" });
  }

  all("#export").forEach(keepTicks);
  setTimeout(poll, 500);
  for (const button of all("[data-swap]")) button.onclick = () => swap(button);
  for (const button of all("[data-back]")) button.onclick = () => history.back();
  // Reloading a refused form must not send it again.
  for (const form of all("[data-reloads]")) {
    form.action = location.href;
    history.replaceState(null, "", form.dataset.reloads);
  }
  for (const mark of all(".timeline [aria-current]")) mark.scrollIntoView({ block: "nearest", inline: "center" });
})();
