# The libraries that rkshard knows, in the form of a config file. docs/libraries.md explains it.
libraries:
  - name: BullMQ
    unit: queue
    cure: &retention >-
      Finished jobs are kept for ever unless removeOnComplete and removeOnFail say otherwise. First remove the old ones
      with queue.clean(grace, 1000, 'completed') and 'failed', in a loop, since the options would remove them all in one
      script. Then set both, as in {count: 1000}. Keep large payloads out of the jobs.
    load-cure: &busy-queue >-
      One queue lives on one master. Add jobs with addBulk, put more work into each job, and have dashboards poll less
      often; past that, run several queues, each with a tag of its own.
    job-lists: ['<name>:completed', '<name>:failed', '<name>:wait', '<name>:paused', '<name>:delayed', '<name>:prioritized']
    keys:
      - {pattern: '<name>:completed', type: zset}
      - {pattern: '<name>:failed', type: zset}
      - pattern: '<name>:wait'
        type: list
        cure: &backlog >-
          Jobs are waiting: check that the workers run, then add workers or slow the producers. Trimming would lose jobs.
      - {pattern: '<name>:prioritized', type: zset, cure: *backlog}
      - {pattern: '<name>:paused', type: list, cure: &paused 'The queue is paused. Resume it, or stop its producers.'}
      - pattern: '<name>:delayed'
        type: zset
        cure: &delayed >-
          These jobs wait for their time or for a retry. Mend what fails, and keep far-off work in a database until it
          is nearly due.
      - pattern: '<name>:events'
        type: stream
        cure: Lower the queue's option streams.events.maxLen, and call queue.trimEvents once.
      - {pattern: '<name>:<id>:logs', type: list, cure: Set the job option keepLogs.}
      - {pattern: '<name>:id', type: string}
      - {pattern: '<name>:meta', type: hash}
      - '<name>:<id>'
    signs:
      - ['bull:*', '<name>:meta', '<name>:id']
      - ['{bull}:*', '<name>:meta', '<name>:id']
      - ['<name>:meta', '<name>:id', '<name>:completed']
      - ['<name>:meta', '<name>:id', '<name>:wait']
      - ['<name>:meta', '<name>:id', '<name>:marker']
      - ['<name>:meta', '<name>:stalled-check']
    hints:
      - ['<name>:meta', '<name>:id', '<name>:events']

  - name: Bull
    unit: queue
    cure: *retention
    load-cure: *busy-queue
    job-lists: ['<name>:completed', '<name>:failed', '<name>:wait', '<name>:paused', '<name>:delayed']
    keys:
      - {pattern: '<name>:completed', type: zset}
      - {pattern: '<name>:failed', type: zset}
      - {pattern: '<name>:wait', type: list, cure: *backlog}
      - {pattern: '<name>:priority', type: zset, cure: *backlog}
      - {pattern: '<name>:paused', type: list, cure: *paused}
      - {pattern: '<name>:delayed', type: zset, cure: *delayed}
      - {pattern: '<name>:id', type: string}
      - '<name>:<id>'
    signs:
      - ['<name>:id', '<name>:stalled-check']
      - ['bull:*', '<name>:id']
      - ['{bull}:*', '<name>:id']
    hints:
      - ['<name>:id', '<name>:completed']
      - ['<name>:id', '<name>:wait']
      - ['bull:*', '<name>:completed']
      - ['bull:*', '<name>:failed']
      - ['bull:*', '<name>:wait']

  # Ahead of Sidekiq, whose layout comes from it.
  - name: Resque
    unit: queue
    cure: *backlog
    keys:
      - {pattern: 'resque:queue:<name>', type: list}
      - {pattern: 'resque:queues', type: set}

  - name: Sidekiq
    unit: queue
    cure: *backlog
    load-cure: >-
      Enqueue with perform_bulk and put more work into each job. Sidekiq needs all its keys on one server, so past that
      give it a server of its own.
    keys:
      - {pattern: '<prefix>queue:<name>', type: list}
      - {pattern: '<prefix>queues', type: set}
      - pattern: '<prefix>retry'
        type: zset
        cure: >-
          These jobs failed and wait for a retry. Mend what fails, or lower the retry option of their class. Delete them
          only through Sidekiq::RetrySet.
      - {pattern: '<prefix>schedule', type: zset, cure: *delayed}
      - pattern: '<prefix>dead'
        type: zset
        cure: >-
          These jobs have used up their retries. Lower dead_max_jobs or dead_timeout_in_seconds, or delete them through
          Sidekiq::DeadSet.
    signs:
      - ['<prefix>queues', '<prefix>processes']
      - ['<prefix>queues', '<prefix>stat:processed']
    hints:
      - ['<prefix>queues']

  - name: Celery
    unit: queue
    cure: >-
      Tasks are waiting: check that a worker consumes this queue (celery inspect active_queues), then add workers or slow
      the producers. Trimming would lose tasks.
    load-cure: Put more work into each task, as chunks does, or send tasks to several queues with task_routes.
    keys:
      - {pattern: '<prefix>_kombu.binding.<name>', type: set}
      - {pattern: '<prefix><name>\x06\x16<priority>', type: list}
      - {pattern: '<prefix><name>', type: list}
    signs:
      - ['<prefix>_kombu.binding.<name>']

  - name: Celery
    cure: >-
      Workers hold these tasks without having acknowledged them, as they do with every task that has an eta or countdown.
      Keep far-off work in a database until it is nearly due, and lower worker_prefetch_multiplier.
    keys:
      - {pattern: '<prefix>unacked', type: hash}
      - {pattern: '<prefix>unacked_index', type: zset}
    signs:
      - ['<prefix>unacked', '<prefix>unacked_index']

  - name: Celery
    cure: >-
      These are the results of tasks. Set ignore_result on tasks whose result nobody reads (chords need theirs), and lower
      result_expires, which is a day by default and applies to new results. Return a reference in place of a large value.
    load-cure: A client keeps asking for this result. Have it wait with get(), or ask less often.
    keys:
      - '<prefix>celery-task-meta-*'
      - '<prefix>celery-taskset-meta-*'

  - name: RQ
    unit: queue
    cure: &rq-retention >-
      Lower result_ttl and failure_ttl when you enqueue: failed jobs stay for a year by default, and results for ever
      with -1. Remove old ones with their registry's remove(job_id, delete_job=True). Keep large arguments out of the jobs.
    load-cure: Enqueue with enqueue_many, put more work into each job, or use several queues.
    job-lists: ['rq:queue:<name>', 'rq:finished:<name>', 'rq:failed:<name>', 'rq:scheduled:<name>', 'rq:deferred:<name>']
    keys:
      - {pattern: 'rq:queue:<name>', type: list, cure: *backlog}
      - {pattern: 'rq:finished:<name>', type: zset}
      - {pattern: 'rq:failed:<name>', type: zset}
      - {pattern: 'rq:wip:<name>', type: zset}
      - {pattern: 'rq:scheduled:<name>', type: zset, cure: *delayed}
      - pattern: 'rq:deferred:<name>'
        type: zset
        cure: These jobs wait for others. Requeue the failed jobs that they depend on, or delete them with job.delete().

  - name: RQ
    cure: *rq-retention
    keys:
      - {pattern: 'rq:job:*:dependents', type: set}
      - {pattern: 'rq:job:*', type: hash}
      - {pattern: 'rq:results:*', type: stream}
      - {pattern: 'rq:queues', type: set}

  - name: asynq
    unit: queue
    cure: >-
      Finished tasks stay as long as their Retention option says, and archived ones for up to 90 days. Shorten Retention,
      and delete old tasks through the Inspector. Keep large payloads out of the tasks.
    load-cure: >-
      One queue lives on one master. Put more work into each task, raise TaskCheckInterval if workers poll an empty
      queue, or run several queues.
    job-lists: ['asynq:{<name>}:pending', 'asynq:{<name>}:scheduled', 'asynq:{<name>}:retry', 'asynq:{<name>}:completed', 'asynq:{<name>}:archived']
    keys:
      - {pattern: 'asynq:{<name>}:pending', type: list, cure: *backlog}
      - {pattern: 'asynq:{<name>}:scheduled', type: zset, cure: *delayed}
      - {pattern: 'asynq:{<name>}:retry', type: zset, cure: *delayed}
      - {pattern: 'asynq:{<name>}:completed', type: zset}
      - {pattern: 'asynq:{<name>}:archived', type: zset}
      - 'asynq:{<name>}:*'
      - {pattern: 'asynq:queues', type: set}

  # Redisson puts braces around a name only if it has none.
  - name: Redisson
    unit: map cache
    cure: >-
      Give entries a shorter TTL in put, or bound the map with setMaxSize, which covers entries written from then on.
      Expired entries are removed only by a running client that has opened the map. If all are needed, have the
      application use several maps, chosen by the entry's key.
    load-cure: >-
      Every call is a script on the map's master. Read several entries with getAll, keep entries that may be stale in a
      local cache, or have the application use several maps, chosen by the entry's key.
    keys:
      - 'redisson__timeout__set:{<name>}'
      - 'redisson__timeout__set:<name>'
      - 'redisson__idle__set:{<name>}'
      - 'redisson__idle__set:<name>'
      - 'redisson__map_cache__last_access__set:{<name>}'
      - 'redisson__map_cache__last_access__set:<name>'
      - '{<name>}:redisson_options'
      - '<name>:redisson_options'
      - {pattern: '<name>', type: hash}
    signs:
      - 'redisson__timeout__set:{<name>}'
      - 'redisson__timeout__set:<name>'
      - 'redisson__idle__set:{<name>}'
      - 'redisson__idle__set:<name>'
      - '{<name>}:redisson_options'
      - '<name>:redisson_options'

  - name: Redisson
    unit: lock
    cure: Many threads wait for this lock. Hold it for less time, and wait with tryLock and a time limit.
    load-cure: >-
      Take the lock less often, and wait in lock() or tryLock with a wait time rather than in a loop. If it guards
      independent things, take one lock for each.
    keys:
      - 'redisson_lock__channel:{<name>}'
      - 'redisson_lock__channel:<name>'
      - 'redisson_unlock_latch:{<name>}:*'
      - 'redisson_unlock_latch:<name>:*'
      - 'redisson_lock_queue:{<name>}'
      - 'redisson_lock_queue:<name>'
      - 'redisson_lock_timeout:{<name>}'
      - 'redisson_lock_timeout:<name>'
      - 'redisson_rwlock:{<name>}'
      - 'redisson_rwlock:<name>'
      - {pattern: '<name>', type: hash}
    signs:
      - 'redisson_lock__channel:{<name>}'
      - 'redisson_lock__channel:<name>'
      - 'redisson_unlock_latch:{<name>}:*'
      - 'redisson_lock_queue:{<name>}'
      - 'redisson_lock_queue:<name>'
      - 'redisson_rwlock:{<name>}'
      - 'redisson_rwlock:<name>'

  - name: Spring Session
    unit: namespace
    needs-tag: false
    cure: >-
      Shorten spring.session.timeout (maxInactiveInterval), create no session for bots, health checks and stateless
      calls, and keep large objects out of sessions.
    load-cure: >-
      Each request with a session reads it and renews its expiry. Keep static files, health checks and polling out of
      sessions. RedisSessionRepository does less for each request, if you need neither session events nor lookup by user.
    keys:
      - pattern: '<name>:expirations:*'
        type: set
        cure: &expirations >-
          It lists sessions by when they end, so it grows with their number. Create no session for bots, health checks
          and stateless calls. RedisSessionRepository keeps no such list, if you need neither session events nor lookup
          by user.
      - {pattern: '<name>:sessions:expirations', type: zset, cure: *expirations}
      - pattern: '<name>:index:*'
        type: set
        cure: >-
          It lists one user's sessions, and loses an id only when the application hears that session end. Check that
          notify-keyspace-events has Egx on every master, and that this user does not log in anew for each request.
      - '<name>:sessions:*'
    signs:
      - 'spring:session:*'
      - '<name>:sessions:expires:*'
      - '<name>:index:org.springframework.session.*'

  # A tagged item is a plain string under a hash of its tags; only the tags' indexes can be told.
  - name: Laravel's cache tags
    cure: >-
      A tag lists every key ever stored under it. Schedule php artisan cache:prune-stale-tags hourly, and give tagged
      items a TTL. Trimming the list by hand would let items survive a flush.
    load-cure: Every write under this tag adds to its list. Tag fewer items with it, or use narrower tags.
    keys:
      - {pattern: '<prefix>tag:*:entries', type: zset}
    signs:
      - '<prefix>cache*tag:*:entries'
    hints:
      - '<prefix>tag:*:entries'

  - name: Laravel's cache tags
    cure: >-
      Before Laravel 10, a tag lists every key stored under it until it is flushed. Flush it now and then with
      Cache::tags(...)->flush(), at a quiet time, or upgrade and schedule cache:prune-stale-tags.
    keys:
      - {pattern: '*:standard_ref', type: set}
      - {pattern: '*:forever_ref', type: set}

  # Others write a::b too, so only the name of a key made from several arguments, or none, is proof.
  - name: Spring Cache
    needs-tag: false
    cure: >-
      Entries never expire by default: set spring.cache.redis.time-to-live, or entryTtl for this cache, which applies to
      new entries. Cache a page or a summary in place of a large result.
    load-cure: If its readers can bear a value that is a second old, put a local cache such as Caffeine in front of it.
    keys:
      - {pattern: '<name>::*', type: string}
    signs:
      - '<name>::SimpleKey *'
    hints:
      - '<name>::*'
