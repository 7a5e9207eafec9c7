// DOM and array utilities. A string child is always inserted as text, never as HTML.

function createElement(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

const clamp = (x, low, high) => Math.min(Math.max(x, low), high);

// Return the index of the item with the lowest cost, or -1 if every cost is NaN.
function findMinimumIndex(items, getCost) {
  let [bestIndex, minimum] = [-1, Infinity];
  items.forEach((item, i) => {
    const itemCost = getCost(item);
    if (itemCost < minimum) [bestIndex, minimum] = [i, itemCost];
  });
  return bestIndex;
}
