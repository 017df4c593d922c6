/** Gets mongod once, ahead of the tests, which find it in MONGOD_BIN. */
export default async function globalSetup() {
  if (process.env.MONGOD_BIN) return;
  const { findMongod } = await import('../dist/mongo/mongod-binary.js');
  process.env.MONGOD_BIN = await findMongod(undefined, console.error);
}
