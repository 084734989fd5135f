// Where each marked value and label is on the screen, in pieces of up to five characters.
(() => {
  const frame = (outerWidth - innerWidth) / 2;
  const [left, top] = [screenX + frame, screenY + outerHeight - innerHeight - frame];
  const ruler = document.createElement("canvas").getContext("2d");

  function boxOf(element, start, end) {
    if (element.tagName !== "INPUT") {
      const range = new Range();
      range.setStart(element.firstChild, start);
      range.setEnd(element.firstChild, end);
      return range.getClientRects()[0];
    }
    const [style, field] = [getComputedStyle(element), element.getBoundingClientRect()];
    ruler.font = `${style.fontSize} ${style.fontFamily}`;
    const upTo = (index) => ruler.measureText(element.value.slice(0, index)).width;
    const x = field.x + element.clientLeft + parseFloat(style.paddingLeft) + upTo(start);
    const height = parseFloat(style.fontSize) * 1.1;
    return new DOMRect(x, field.y + (field.height - height) / 2, upTo(end) - upTo(start), height);
  }

  return [...document.querySelectorAll("[data-pii], [data-keep]")].map((element) => {
    const text = element.value || element.textContent;
    // One or two characters resemble too many other things.
    const runs = [...text.matchAll(text.length > 2 ? /\S.{2,4}/g : /.+/g)];
    const pieces = runs
      .map((run) => boxOf(element, run.index, run.index + run[0].length))
      .filter((box) => box && box.width > 0 && box.bottom <= innerHeight && box.right <= innerWidth)
      .map((box) => [left + box.x, top + box.y, box.width, box.height].map((n) => n * devicePixelRatio));
    return { kind: element.dataset.pii, text, pieces };
  }).filter((item) => item.pieces.length > 0);
})()
