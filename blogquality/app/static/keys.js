// A key presses the button, or enters the field, that has it as its data-key. j and k move.
(() => {
  const EARLY = "keys that came early";
  let isLeaving = false;
  let frameStop = 0;

  const visible = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.offsetParent);
  const owner = (key) => visible("[data-key]").find((e) => e.dataset.key === key);

  // On a Persian or Russian keyboard, a key counts as what its place gives on an English one.
  function nameOf(event) {
    if (/^[\x20-\x7e]$/.test(event.key) || event.key.length > 1) return event.key;
    const brackets = { BracketLeft: "[", BracketRight: "]" };
    return brackets[event.code] ?? event.code.replace(/^(Key|Digit|Numpad)/, "").toLowerCase();
  }

  function move(step) {
    const [frame] = visible("iframe.capture[sandbox*=navigation]");
    const rows = visible("[data-row]");
    if (frame) {
      frame.scrollIntoView({ block: "nearest" });
      frameStop = Math.min(99, Math.max(0, frameStop + step));
      frame.contentWindow.location.replace(`${frame.src.split("#")[0]}#blogquality-${frameStop}`);
    } else if (rows.length) {
      const at = rows.indexOf(document.activeElement.closest("[data-row]"));
      const row = rows[Math.max(0, at + step)];
      row?.querySelector("a")?.focus();
      row?.scrollIntoView({ block: "nearest" });
    } else {
      scrollBy(0, 0.6 * step * innerHeight);
    }
  }

  function press(key) {
    const target = owner(key);
    if (target) target.matches("input, select") ? target.focus() : target.click();
    else if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
    else if (key === "x") document.activeElement.closest("[data-row]")?.querySelector("input")?.click();
    else return false;
    if (target?.matches("input")) target.select();
    return true;
  }

  // While one page gives way to the next, a key is meant for neither. It is kept for the next.
  const early = () => JSON.parse(sessionStorage.getItem(EARLY) ?? "[]");
  const keep = (keys) => sessionStorage.setItem(EARLY, JSON.stringify(keys));

  // Undo may wait its turn. A decision may not, since nobody has seen the blog that it would hit.
  function takeEarlyKeys() {
    const keys = early();
    keep([]);
    while (keys.length && !isLeaving) {
      const key = keys.shift();
      if (owner(key)?.matches("[data-waits]")) press(key);
      else if (owner(key)?.closest("[data-decides]"))
        document.getElementById("early").textContent = `Key ${key} came before this blog was shown, and was not used.`;
    }
    keep(keys);
  }

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.target.matches("input:not([type=checkbox]), select, textarea")) {
      if (event.key === "Escape") event.target.blur();
      else if (event.key === "Enter" && event.target.matches("select")) event.target.form?.requestSubmit();
      else return;
      return event.preventDefault();
    }
    const key = nameOf(event);
    if (key.length > 1 || (event.repeat && !"jk".includes(key))) return;
    if (isLeaving || document.readyState === "loading") keep([...early(), key]);
    else if (press(key)) event.preventDefault();
  });

  function leave(event) {
    if (!event.target.closest(".bar")) return;
    if (isLeaving) event.preventDefault();
    isLeaving = true;
    setTimeout(() => { isLeaving = false; keep([]); }, 10_000); // the user may have stopped the load
  }
  addEventListener("submit", leave);
  addEventListener("click", (event) => event.target.closest("a[data-decides]") && !event.ctrlKey && !event.metaKey && leave(event));
  addEventListener("DOMContentLoaded", takeEarlyKeys);
  addEventListener("pageshow", (event) => event.persisted && location.reload());
})();
