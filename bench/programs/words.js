// Sorts, matches, parses and recurses for argv[2] seconds.
const end = Date.now() + 1000 * Number(process.argv[2]);
const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));

function countWords(text) {
  const counts = new Map();
  for (const word of text.match(/\w+/g)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].sort((left, right) => right[1] - left[1]);
}

while (Date.now() < end) {
  const records = Array.from({ length: 5000 }, (_, i) => ({ id: i, name: `n${(i * 7919) % 1000}` }));
  countWords(JSON.stringify(JSON.parse(JSON.stringify(records))));
  fibonacci(27);
}
