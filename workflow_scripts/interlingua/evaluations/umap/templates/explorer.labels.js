// Placing words beside their dots: inside the map, over no other label and over no other dot.

const LABEL_FONT = { size: "11px", family: "sans-serif", height: 12 };
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${LABEL_FONT.size} ${LABEL_FONT.family}`;

// Dots have x, y and text, in pixels. A label gets its left edge and middle, and the end of a line from its dot.
function placeLabels(dots, width, height) {
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const taken = dots.map(({ x, y }) => ({ left: x - 3, right: x + 3, top: y - 3, bottom: y + 3 }));
  taken.push({ left: width - 34, right: width, top: 0, bottom: 60 }); // the zoom buttons
  return dots.flatMap((dot) => {
    const length = ruler.measureText(dot.text).width;
    for (let distance = 5; distance < Math.max(width, height) / 2; distance += 11) {
      for (const turn of [0, 6, 1, 11, 5, 7, 2, 10, 4, 8, 3, 9]) {
        const angle = (turn * Math.PI) / 6;
        const [x, y] = [dot.x + distance * Math.cos(angle), dot.y + distance * Math.sin(angle)];
        const left = turn > 3 && turn < 9 ? x - length : x;
        const box = { left, right: left + length, top: y - LABEL_FONT.height / 2, bottom: y + LABEL_FONT.height / 2 };
        const inside = box.left >= 1 && box.right < width && box.top >= 1 && box.bottom < height;
        if (inside && !taken.some((other) => overlap(box, other))) {
          taken.push(box);
          return [{ dot, box, x, y }];
        }
      }
    }
    return [];
  });
}
