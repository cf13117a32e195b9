// node bull.js bullmq|bull HOST:PORT PREFIX QUEUE default|cured: runs 400 jobs on a cluster.
const Redis = require('ioredis');
const [library, address, prefix, name, mode] = process.argv.slice(2);
const [host, port] = address.split(':');
const JOBS = 400;

const connect = () => new Redis.Cluster([{host, port}], {redisOptions: {maxRetriesPerRequest: null}});

async function main() {
  const opts = mode === 'cured' ? {removeOnComplete: {count: 10}, removeOnFail: {count: 10}} : {};
  let queue, worker;
  if (library === 'bullmq') {
    const {Queue, Worker} = require('bullmq');
    queue = new Queue(name, {prefix, connection: connect()});
    worker = new Worker(name, async () => {}, {prefix, connection: connect(), concurrency: 20});
  } else {
    queue = worker = new (require('bull'))(name, {prefix, createClient: connect});
    queue.process(20, async () => {});
  }
  if (mode === 'cured') {
    const clean = () => library === 'bullmq' ? queue.clean(0, 1000, 'completed') : queue.clean(0, 'completed', 1000);
    while ((await clean()).length > 0);
  }
  let left = JOBS;
  const done = new Promise(resolve => worker.on('completed', () => --left || resolve()));
  await queue.addBulk(Array.from({length: JOBS}, () => ({
    name: library === 'bullmq' ? 'send' : undefined,
    data: {body: 'x'.repeat(4000)},
    opts,
  })));
  await done;
  process.exit(0);
}

main();
