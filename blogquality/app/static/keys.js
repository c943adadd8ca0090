// A key presses the button, or enters the field, that has it as its data-key.
addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, select, textarea");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = [...document.querySelectorAll("[data-key]")].find((e) => e.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  target.matches("input") ? target.focus() : target.click();
});
