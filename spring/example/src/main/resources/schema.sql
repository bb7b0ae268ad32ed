CREATE TABLE IF NOT EXISTS account (
  id bigint PRIMARY KEY,
  fee bigint NOT NULL,
  owed bigint DEFAULT 0 NOT NULL,
  -- The fencing token of the latest holder of the account's lock.
  token bigint DEFAULT 0 NOT NULL
);

CREATE TABLE IF NOT EXISTS invoice (
  account bigint REFERENCES account,
  period varchar(100),
  cents bigint NOT NULL,
  PRIMARY KEY (account, period)
);

INSERT INTO account (id, fee)
SELECT * FROM (VALUES (1, 900), (2, 2900)) AS sample (id, fee)
WHERE NOT EXISTS (SELECT 1 FROM account);
