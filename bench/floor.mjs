// The least that Node can do with these files: read them, split the lines, and parse those that are JSON.
import { createReadStream } from 'node:fs';

let lines = 0;
for (const path of process.argv.slice(2)) {
  let rest = '';
  for await (const chunk of createReadStream(path, 'utf8')) {
    const whole = (rest + chunk).split('\n');
    rest = whole.pop();
    for (const line of whole) if (line[0] === '{') JSON.parse(line);
    lines += whole.length;
  }
}
console.log(lines);
