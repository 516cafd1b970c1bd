-- A database of schema 4, with rows in every table. Release b5f2d54 upgraded schema_1.sql, imported a fabric with its routes,
-- and reset a node. The profile, the loss, the spool's position and the user ids were added by hand, in its format.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE vertices (
  origin   TEXT NOT NULL,     -- 'imported' or 'slurm'
  is_node  INTEGER NOT NULL,
  position INTEGER NOT NULL,
  name     TEXT NOT NULL, guid INTEGER,
  PRIMARY KEY (origin, is_node, position)
) WITHOUT ROWID;
INSERT INTO vertices VALUES('imported',0,0,'leaf1',1);
INSERT INTO vertices VALUES('imported',0,1,'leaf2',2);
INSERT INTO vertices VALUES('imported',0,2,'spine',3);
INSERT INTO vertices VALUES('imported',1,0,'n01',NULL);
INSERT INTO vertices VALUES('imported',1,1,'n02',NULL);
INSERT INTO vertices VALUES('imported',1,2,'n03',NULL);
INSERT INTO vertices VALUES('imported',1,3,'n04',NULL);
INSERT INTO vertices VALUES('imported',1,4,'n05',NULL);
INSERT INTO vertices VALUES('imported',1,5,'n06',NULL);
INSERT INTO vertices VALUES('imported',1,6,'n07',NULL);
INSERT INTO vertices VALUES('imported',1,7,'n08',NULL);
INSERT INTO vertices VALUES('slurm',0,0,'leaf1',NULL);
INSERT INTO vertices VALUES('slurm',0,1,'leaf2',NULL);
INSERT INTO vertices VALUES('slurm',0,2,'spine',NULL);
INSERT INTO vertices VALUES('slurm',1,0,'n01',NULL);
INSERT INTO vertices VALUES('slurm',1,1,'n02',NULL);
INSERT INTO vertices VALUES('slurm',1,2,'n03',NULL);
INSERT INTO vertices VALUES('slurm',1,3,'n04',NULL);
INSERT INTO vertices VALUES('slurm',1,4,'n05',NULL);
INSERT INTO vertices VALUES('slurm',1,5,'n06',NULL);
INSERT INTO vertices VALUES('slurm',1,6,'n07',NULL);
INSERT INTO vertices VALUES('slurm',1,7,'n08',NULL);
CREATE TABLE cables (
  origin        TEXT NOT NULL,
  position      INTEGER NOT NULL,
  lower_is_node INTEGER NOT NULL,
  lower         INTEGER NOT NULL,  -- positions in vertices
  upper         INTEGER NOT NULL, mb_s REAL NOT NULL DEFAULT 0, lower_port INTEGER NOT NULL DEFAULT 0, upper_port INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (origin, position)
) WITHOUT ROWID;
INSERT INTO cables VALUES('imported',0,1,0,0,4000.0,1,1);
INSERT INTO cables VALUES('imported',1,1,1,0,4000.0,1,2);
INSERT INTO cables VALUES('imported',2,1,2,0,4000.0,1,3);
INSERT INTO cables VALUES('imported',3,1,3,0,4000.0,1,4);
INSERT INTO cables VALUES('imported',4,1,4,1,4000.0,1,1);
INSERT INTO cables VALUES('imported',5,1,5,1,4000.0,1,2);
INSERT INTO cables VALUES('imported',6,1,6,1,4000.0,1,3);
INSERT INTO cables VALUES('imported',7,1,7,1,4000.0,1,4);
INSERT INTO cables VALUES('imported',8,0,0,2,4000.0,5,1);
INSERT INTO cables VALUES('imported',9,0,1,2,4000.0,5,2);
INSERT INTO cables VALUES('slurm',0,1,0,0,0.0,0,0);
INSERT INTO cables VALUES('slurm',1,1,1,0,0.0,0,0);
INSERT INTO cables VALUES('slurm',2,1,2,0,0.0,0,0);
INSERT INTO cables VALUES('slurm',3,1,3,0,0.0,0,0);
INSERT INTO cables VALUES('slurm',4,1,4,1,0.0,0,0);
INSERT INTO cables VALUES('slurm',5,1,5,1,0.0,0,0);
INSERT INTO cables VALUES('slurm',6,1,6,1,0.0,0,0);
INSERT INTO cables VALUES('slurm',7,1,7,1,0.0,0,0);
INSERT INTO cables VALUES('slurm',8,0,0,2,0.0,0,0);
INSERT INTO cables VALUES('slurm',9,0,1,2,0.0,0,0);
CREATE TABLE surveys (
  survey   INTEGER PRIMARY KEY,
  source   TEXT NOT NULL,
  taken_at INTEGER NOT NULL
);
INSERT INTO surveys VALUES(1,'imported',1798220035);
CREATE TABLE observations (
  survey      INTEGER NOT NULL REFERENCES surveys ON DELETE CASCADE,
  kind        TEXT NOT NULL,
  nodes       TEXT NOT NULL,  -- names with commas between
  bytes       INTEGER NOT NULL,
  seconds     REAL NOT NULL,
  uncertainty REAL NOT NULL
);
INSERT INTO observations VALUES(1,'round_trip','n01,n02',0,9.9999999999999991239e-05,2.9999999999999996526e-06);
INSERT INTO observations VALUES(1,'round_trip','n01,n02',1000000,0.1667666666666666464,0.0050029999999999996349);
INSERT INTO observations VALUES(1,'round_trip','n01,n03',0,9.9999999999999991239e-05,2.9999999999999996526e-06);
INSERT INTO observations VALUES(1,'round_trip','n01,n03',1000000,0.040100000000000003697,0.0012030000000000000762);
INSERT INTO observations VALUES(1,'round_trip','n01,n04',0,9.9999999999999991239e-05,2.9999999999999996526e-06);
INSERT INTO observations VALUES(1,'round_trip','n01,n04',1000000,0.040100000000000003697,0.0012030000000000000762);
INSERT INTO observations VALUES(1,'round_trip','n01,n05',0,9.9999999999999991239e-05,2.9999999999999996526e-06);
INSERT INTO observations VALUES(1,'round_trip','n01,n05',1000000,0.040100000000000003697,0.0012030000000000000762);
INSERT INTO observations VALUES(1,'round_trip','n02,n03',0,9.9999999999999991239e-05,2.9999999999999996526e-06);
INSERT INTO observations VALUES(1,'round_trip','n02,n03',1000000,0.1667666666666666464,0.0050029999999999996349);
INSERT INTO observations VALUES(1,'round_trip','n03,n04',0,9.9999999999999991239e-05,2.9999999999999996526e-06);
INSERT INTO observations VALUES(1,'round_trip','n03,n04',1000000,0.040100000000000003697,0.0012030000000000000762);
INSERT INTO observations VALUES(1,'round_trip','n05,n06',0,9.9999999999999991239e-05,2.9999999999999996526e-06);
INSERT INTO observations VALUES(1,'round_trip','n05,n06',1000000,0.040100000000000003697,0.0012030000000000000762);
INSERT INTO observations VALUES(1,'round_trip','n05,n08',0,9.9999999999999991239e-05,2.9999999999999996526e-06);
INSERT INTO observations VALUES(1,'round_trip','n05,n08',1000000,0.040100000000000003697,0.0012030000000000000762);
INSERT INTO observations VALUES(1,'round_trip','n06,n07',0,9.9999999999999991239e-05,2.9999999999999996526e-06);
INSERT INTO observations VALUES(1,'round_trip','n06,n07',1000000,0.040100000000000003697,0.0012030000000000000762);
INSERT INTO observations VALUES(1,'round_trip','n07,n08',0,9.9999999999999991239e-05,2.9999999999999996526e-06);
INSERT INTO observations VALUES(1,'round_trip','n07,n08',1000000,0.040100000000000003697,0.0012030000000000000762);
CREATE TABLE timings (
  library        TEXT NOT NULL,
  collective     TEXT NOT NULL,
  algorithm      TEXT NOT NULL,
  segment_bytes  INTEGER NOT NULL,
  nodes          INTEGER NOT NULL,
  tasks_per_node INTEGER NOT NULL,
  bytes          INTEGER NOT NULL,
  node_names     TEXT NOT NULL,  -- with commas between; empty if unknown
  seconds        REAL NOT NULL,
  taken_at       INTEGER NOT NULL,
  PRIMARY KEY (library, collective, algorithm, segment_bytes, nodes, tasks_per_node, bytes, node_names)
) WITHOUT ROWID;
INSERT INTO timings VALUES('openmpi-4.1','bcast','default',0,4,1,1048576,'',0.2000000000000000111,1798220035);
INSERT INTO timings VALUES('openmpi-4.1','bcast','pipeline',0,4,1,1048576,'',0.059999999999999997779,1798220035);
CREATE TABLE node_resets (
  node        TEXT PRIMARY KEY,
  reset_at    INTEGER NOT NULL,
  last_survey INTEGER NOT NULL  -- the newest that no longer counts for the node
) WITHOUT ROWID;
INSERT INTO node_resets VALUES('n07',1798563242,1);
INSERT INTO node_resets VALUES('n08',1798220035,1);
CREATE TABLE decisions (
  decision             INTEGER PRIMARY KEY,
  token                TEXT NOT NULL UNIQUE,
  decided_at           INTEGER NOT NULL,
  user_id              INTEGER NOT NULL,
  mode                 TEXT NOT NULL,
  words                TEXT NOT NULL,
  request              TEXT NOT NULL,
  action               TEXT NOT NULL,
  reason_code          TEXT NOT NULL,
  reason               TEXT NOT NULL,
  baseline_nodes       TEXT,  -- hostlists from here on
  baseline_seconds     REAL,
  baseline_uncertainty REAL,
  advised_nodes        TEXT,
  advised_seconds      REAL,
  advised_uncertainty  REAL
);
INSERT INTO decisions VALUES(1,'bde82542a9fc1f1b2ea0b9b10872ecae',1798220035,61002,'apply','fast,tag=melt','--nodes=4','offered','avoids_suspect','Slurm would have taken n02, which is suspect','n[01-04]',0.26250141108809238454,0.0056509924458798231616,'n[05-08]',0.063279787140740742512,0.0014279630697725687743);
INSERT INTO decisions VALUES(2,'d27e5e57a1b22133a8223686e45db983',1798220036,0,'apply','exact','--nodes=8','none','no_clear_gain','no free nodes clearly beat Slurm''s own choice','n[01-08]',0.30634213520131214902,0.0066045965108220035244,'n[01-08]',0.30634213520131214902,0.0066045965108220035244);
CREATE TABLE jobs (
  job                    INTEGER PRIMARY KEY,
  cluster                TEXT NOT NULL,
  id                     TEXT NOT NULL,
  submitted_at           INTEGER NOT NULL,
  restarts               INTEGER NOT NULL,
  name                   TEXT NOT NULL,
  user                   TEXT NOT NULL,
  account                TEXT NOT NULL,
  partition              TEXT NOT NULL,
  state                  TEXT NOT NULL,
  started_at             INTEGER,
  elapsed_seconds        REAL,
  time_limit_seconds     INTEGER,
  nodes                  TEXT NOT NULL,
  node_count             INTEGER NOT NULL,
  tasks                  INTEGER,
  predicted_seconds      REAL,
  predicted_low_seconds  REAL,
  predicted_high_seconds REAL,
  decision               INTEGER REFERENCES decisions ON DELETE SET NULL,  -- an array's tasks share one
  tier_action            TEXT,  -- null unless the daemon saw the job start
  tier_reason_code       TEXT,
  tier_reason            TEXT,
  imported               INTEGER NOT NULL,
  raw_id                 INTEGER,  -- null where it is the same as id
  cpus                   INTEGER, user_id INTEGER,
  UNIQUE (id, cluster, submitted_at, restarts)
);
INSERT INTO jobs VALUES(1,'lab','1',1798220032,0,'printenv','root','','main','COMPLETED',1798220032,0.0,NULL,'n[05-08]',4,4,NULL,NULL,NULL,NULL,'none','no_suspects','no node of the partition was suspect',0,NULL,4,0);
INSERT INTO jobs VALUES(2,'lab','2',1798220033,0,'printenv','root','','main','COMPLETED',1798220033,1.0,NULL,'n[05-08]',4,4,NULL,NULL,NULL,NULL,'none','no_suspects','no node of the partition was suspect',0,NULL,4,0);
INSERT INTO jobs VALUES(3,'','900',1767607200,0,'old','member','','','COMPLETED',1767607200,600.0,NULL,'n[01-02]',2,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL);
INSERT INTO jobs VALUES(4,'lab','3',1798220035,0,'collective','member','','main','COMPLETED',1798220035,1.0,NULL,'n[05-08]',4,4,NULL,NULL,NULL,1,'shadow','suspects_last','suspect_tier in apply would have put the partition''s suspect nodes last',0,NULL,4,1000);
INSERT INTO jobs VALUES(5,'lab','4',1798220036,0,'interactive','root','','main','COMPLETED',1798220036,2.0,NULL,'n[01-08]',8,8,NULL,NULL,NULL,2,'shadow','suspects_last','suspect_tier in apply would have put the partition''s suspect nodes last',0,NULL,8,0);
CREATE TABLE steps (
  job               INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  id                TEXT NOT NULL,
  launched_at       INTEGER NOT NULL,
  nodes             TEXT NOT NULL,
  tasks             INTEGER NOT NULL,
  program           TEXT NOT NULL,
  words             TEXT NOT NULL,
  libraries         TEXT NOT NULL,
  hints_action      TEXT NOT NULL,
  hints_reason_code TEXT NOT NULL,
  hints_reason      TEXT NOT NULL,
  hint_summary      TEXT NOT NULL,
  variables         TEXT NOT NULL,
  order_action      TEXT NOT NULL,
  order_reason_code TEXT NOT NULL,
  order_reason      TEXT NOT NULL,
  ordered_nodes     TEXT NOT NULL,
  elapsed_seconds   REAL,
  UNIQUE (job, id)
);
INSERT INTO steps VALUES(4,'0',1798220035,'n[05-08]',4,'collective','fast,tag=melt','openmpi-4.1,','offered','hinted','other algorithms are predicted to be clearly faster than the library''s own',replace('bcast: basic_linear from 1 B, default from 512 B, pipeline from 4 KiB, pipeline in 8 KiB segments from 16 KiB, pipeline in 32 KiB segments from 512 KiB, pipeline in 128 KiB segments from 8 MiB, pipeline in 1 MiB segments from 256 MiB, default from 2 GiB\nreduce: linear from 1 B, default from 512 B, binomial from 1 KiB, rabenseifner from 8 KiB, pipeline in 8 KiB segments from 64 KiB, pipeline in 32 KiB segments from 1 MiB, pipeline in 128 KiB segments from 16 MiB, pipeline in 1 MiB segments from 512 MiB, default from 2 GiB\nreduce_scatter: recursive_halving from 1 B, default from 8 B','\n',char(10)),replace('OMPI_MCA_coll_tuned_dynamic_rules_filename=/run/lab/hints/ccbd47390164827cc5332a54039b8b22f02d35a413e0cb7d6567d3788c50ef8f.rules\nOMPI_MCA_coll_tuned_use_dynamic_rules=1\n','\n',char(10)),'none','own_allocation','only an srun inside an allocation can be reordered','',1.009841708000000171);
INSERT INTO steps VALUES(5,'0',1798220037,'n[01-08]',8,'collective','fast','openmpi-4.1,','offered','hinted','other algorithms are predicted to be clearly faster than the library''s own',replace('bcast: basic_linear from 8 B, default from 64 B, scatter_allgather from 4 KiB, pipeline in 8 KiB segments from 32 KiB, pipeline in 32 KiB segments from 2 MiB, pipeline in 128 KiB segments from 32 MiB, pipeline in 1 MiB segments from 1 GiB, default from 2 GiB\nreduce: linear from 1 B, binomial from 1 KiB, default from 8 KiB, binomial in 8 KiB segments from 32 KiB, binomial in 32 KiB segments from 512 KiB, binomial in 128 KiB segments from 8 MiB, binomial in 1 MiB segments from 256 MiB, default from 2 GiB\nallreduce: rabenseifner from 4 KiB, default from 8 KiB','\n',char(10)),replace('OMPI_MCA_coll_tuned_dynamic_rules_filename=/run/lab/hints/04d1718023526177e086d5f9aa0ad0bdb09bd683faa96da1cc1487dc11460eef.rules\nOMPI_MCA_coll_tuned_use_dynamic_rules=1\n','\n',char(10)),'none','no_clear_gain','no other order clearly beats Slurm''s own','',1.1941698900000001781);
CREATE TABLE forwarding_tables (
  switch_guid INTEGER PRIMARY KEY,
  ports       BLOB NOT NULL  -- a byte for each LID; 255 is none
);
INSERT INTO forwarding_tables VALUES(1,X'ffffffffffffffffffffff0102030405050505');
INSERT INTO forwarding_tables VALUES(2,X'ffffffffffffffffffffff0505050501020304');
INSERT INTO forwarding_tables VALUES(3,X'ffffffffffffffffffffff0101010102020202');
CREATE TABLE profiles (
  profile           INTEGER PRIMARY KEY,
  job               INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  step              TEXT NOT NULL,  -- as in steps, whose row may come later
  ranks             INTEGER NOT NULL,
  run_seconds       REAL NOT NULL,
  mpi_seconds       REAL NOT NULL,
  least_mpi_seconds REAL NOT NULL,
  lines             TEXT NOT NULL,  -- as the preload reported them
  UNIQUE (job, step)
);
INSERT INTO profiles VALUES(1,4,'0',4,1.0,0.22500000000000000555,0.0010000000000000000208,replace('run 4 1000000 900000 1000 4096 1\nall bcast 8 4096 5000\npeer 0 1 2048\n','\n',char(10)));
CREATE TABLE audit (
  entry   INTEGER PRIMARY KEY,
  made_at INTEGER NOT NULL,
  user    TEXT NOT NULL,
  action  TEXT NOT NULL,
  detail  TEXT NOT NULL
);
INSERT INTO audit VALUES(1,1798563242,'root','import topology','Imported 8 nodes and 3 switches.');
INSERT INTO audit VALUES(2,1798563242,'root','import routes',replace('Imported the tables of 3 of 3 switches.\nThe tables give a route between every pair of nodes.','\n',char(10)));
INSERT INTO audit VALUES(3,1798563242,'root','node reset','Earlier jobs and probes no longer count against n07.');
CREATE TABLE losses (
  kind            TEXT PRIMARY KEY,
  count           INTEGER NOT NULL,
  last_counted_at INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO losses VALUES('overflow',3,1798000000);
CREATE TABLE spool_position (stored_through INTEGER NOT NULL);
INSERT INTO spool_position VALUES(17);
CREATE INDEX observations_by_survey ON observations (survey);
CREATE INDEX jobs_by_raw_id ON jobs (raw_id) WHERE raw_id IS NOT NULL;
CREATE INDEX jobs_without_name ON jobs (user_id) WHERE user = CAST(user_id AS TEXT);
CREATE INDEX jobs_without_end ON jobs (cluster) WHERE elapsed_seconds IS NULL AND NOT imported;
CREATE INDEX jobs_by_decision ON jobs (decision) WHERE decision IS NOT NULL;
CREATE INDEX probe_jobs ON jobs (started_at) WHERE name = 'sadvise-probe';
COMMIT;
PRAGMA application_id = 1396786262;
PRAGMA user_version = 4;
