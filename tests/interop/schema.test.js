import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import Ajv from "ajv/dist/2020.js";

const read = (name) => readFileSync(new URL(`../../docs/${name}`, import.meta.url), "utf8");

test("each command's example in the manual fits its schema", () => {
  const schema = JSON.parse(read("json.schema.json"));
  const validate = new Ajv({ validateFormats: false }).compile(schema);
  const found = read("json.md").matchAll(/^## (.+?)\n.*?```json\n(.*?)```/gms);
  const examples = Object.fromEntries([...found].map(([, command, text]) => [command, JSON.parse(text)]));
  assert.deepEqual(Object.keys(examples).sort(), Object.keys(schema.properties).sort());
  assert.ok(validate(examples), JSON.stringify(validate.errors));
  for (const command of Object.keys(examples)) assert.ok(!validate({ [command]: {} }), command);
});
