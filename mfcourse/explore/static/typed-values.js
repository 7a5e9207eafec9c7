// Numbers that are typed into a slider's value box. Each is taken exactly, or refused with a reason.

const NUMBER = String.raw`[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?`;
const LABEL_PATTERN = new RegExp(`^(.*?)(${NUMBER})(.*)$`, "i");
const TYPED_PATTERN = new RegExp(`^(${NUMBER})(?:/(${NUMBER}))?$`, "i");

// Return the setting entry for `text`: the index of a value, or { value, label, position } for another number
// within `control.limits`, where `position` is a fractional index. Throws a RangeError with the reason otherwise.
function parseTypedValue(text, { label, labels, limits, displayScale, isRecorded }) {
  if (labels.includes(text.trim())) return labels.indexOf(text.trim());
  const hasThousandsSeparator = labels.some(label => /\d,\d{3}/.test(label)); // otherwise a comma is a decimal point
  const normaliseNumberText = text => text.replace(/[−–]/g, "-").replace(/,/g, hasThousandsSeparator ? "" : ".").replace(/\s/g, "");
  const labelParts = labels.map(label => normaliseNumberText(label).match(LABEL_PATTERN) ?? []);
  const numbers = labelParts.map(([, , number]) => Number(number));
  const [, prefix, , unit] = labelParts.findLast(parts => parts.length) ?? [, "", , ""];
  const removeAffixes = text => text.slice(text.startsWith(prefix) ? prefix.length : 0, unit && text.endsWith(unit) ? -unit.length : undefined);
  const numberText = removeAffixes(normaliseNumberText(text));
  const [, numerator, denominator = 1] = numberText.match(TYPED_PATTERN) ?? [];
  const number = numerator / denominator;
  const throwInvalidValue = reason => {
    throw new RangeError(`“${label}” cannot be ${text.trim() ? `“${text.trim()}”` : "empty"}: ${reason}.`);
  };
  if (!Number.isFinite(number)) throwInvalidValue(`type a number, such as ${labels.findLast((_, i) => !Number.isNaN(numbers[i])) ?? labels[0]}`);
  if (numbers.includes(number)) return numbers.indexOf(number);

  const formatNumber = number => `${prefix}${number}${unit}`.replace(/-/g, "−");
  if (limits) {
    const [low, high] = limits.map(limit => limit * displayScale);
    if (number < low || number > high) throwInvalidValue(`it must be from ${formatNumber(low)} to ${formatNumber(high)}`);
    return { value: number / displayScale, label: formatNumber(numberText), position: numbers.filter(other => other < number).length - 0.5 };
  }
  const [below, above] = [-1, 1].map(sign => labels[findMinimumIndex(numbers, other => (sign * (other - number) > 0 ? Math.abs(other - number) : NaN))]);
  const kind = isRecorded ? "recorded value" : "value";
  if (below && above) throwInvalidValue(`the nearest ${kind}s are ${below} and ${above}`);
  throwInvalidValue(below ? `the largest ${kind} is ${below}` : `the smallest ${kind} is ${above}`);
}

// These take a slider's setting entry, which is an index or a typed number.
const getEntryLabel = (entry, labels) => entry.label ?? labels[entry];
const getEntryPosition = entry => entry.position ?? entry;
const getSteppedIndex = (entry, step) => (step > 0 ? Math.floor : Math.ceil)(getEntryPosition(entry)) + step;
