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
  const received = new Map();
  async function poll() {
    const began = performance.now();
    const pages = new Map();
    for (const address of new Set(all("[data-poll]").map((part) => part.dataset.poll))) {
      const text = await fetch(address).then((answer) => answer.text(), () => "");
      pages.set(address, new DOMParser().parseFromString(text, "text/html"));
    }
    for (const part of all("[data-poll]")) {
      const fresh = pages.get(part.dataset.poll)?.getElementById(part.id);
      const isInUse = part.querySelector("#archived:not([hidden])");
      if (!fresh || isInUse || fresh.outerHTML === (received.get(part.id) ?? part.outerHTML)) continue;
      received.set(part.id, fresh.outerHTML);
      renew(part, fresh);
    }
    if (all("[data-poll]").length) setTimeout(poll, Math.max(1000, 3 * (performance.now() - began)));
  }

  // The user keeps the ticks, the place in a list, and a filter that is being filled in.
  function renew(part, fresh) {
    const focused = part.contains(document.activeElement) ? document.activeElement : null;
    const [filters, next] = [part, fresh].map((k) => k.querySelector(":scope > .filters:not([method=post])"));
    if (filters && next && filters.matches(":focus-within, [data-edited]")) {
      const nodes = [...fresh.childNodes];
      for (const node of [...part.childNodes]) if (node !== filters) node.remove();
      filters.before(...nodes.slice(0, nodes.indexOf(next)));
      filters.after(...nodes.slice(nodes.indexOf(next) + 1));
      if (!fresh.dataset.poll) delete part.dataset.poll;
    } else part.replaceWith(fresh);
    all("#export").forEach(keepTicks);
    if (focused && !focused.isConnected) {
      const name = (k) => [k.tagName, k.getAttribute("href"), k.name, k.value].join();
      all(`#${part.id} :is(a, input, button)`).find((k) => name(k) === name(focused))?.focus({ preventScroll: true });
    }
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
  addEventListener("input", (event) => event.target.closest(".filters")?.setAttribute("data-edited", ""));
  for (const button of all("[data-swap]")) button.onclick = () => swap(button);
  for (const button of all("[data-back]")) button.onclick = () => history.back();
  // Reloading a refused form must not send it again.
  for (const form of all("[data-reloads]")) {
    form.action = location.href;
    history.replaceState(null, "", form.dataset.reloads);
  }
  for (const mark of all(".timeline [aria-current]")) mark.scrollIntoView({ block: "nearest", inline: "center" });
})();
