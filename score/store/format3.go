package store

import "strings"

// UpgradeBlob is there from the migration to format 3 until the server has done the part that lies outside the database.
// It lists the settings that each project had for landing.
const UpgradeBlob = "upgrade"

func toFormat3() string {
	// A blob that is not JSON stays as it is, for its owner to set aside.
	const asJSON = `iif(json_valid(CAST(blobs.data AS TEXT)), CAST(blobs.data AS TEXT), '{}')`
	return strings.ReplaceAll(`
-- Format 1 kept all sessions in one blob.
INSERT OR IGNORE INTO blobs
SELECT 'sessions/' || (s.value ->> 'shell_id'), CAST(json_set(s.value, '$.order', s.key) AS BLOB)
FROM blobs, json_each(BLOB_JSON, '$.sessions') AS s
WHERE blobs.name = 'sessions' AND iif(s.type = 'object', s.value ->> 'shell_id' IS NOT NULL, FALSE);
UPDATE blobs SET data = CAST(json_remove(BLOB_JSON, '$.sessions') AS BLOB) WHERE name = 'sessions' AND json_type(BLOB_JSON, '$.sessions') IS NOT NULL;

CREATE TEMP TABLE sessions AS
SELECT BLOB_JSON ->> 'name' AS name, BLOB_JSON ->> 'shell_id' AS id, BLOB_JSON ->> 'project' AS project,
	BLOB_JSON ->> '$.team.member' IS NOT NULL AND BLOB_JSON ->> 'state' != 'exited' AS in_team
FROM blobs WHERE blobs.name LIKE 'sessions/%' AND NOT coalesce(BLOB_JSON ->> 'replaced', FALSE);

-- It knew a nudge's recipient and a task's owner only by name.
UPDATE effects SET data = json_set(data, '$.owner', s.id, '$.project', coalesce(s.project, ''))
FROM sessions AS s WHERE data ->> 'kind' = 'nudge' AND data ->> 'owner' IS NULL AND s.name = data ->> 'target';
UPDATE records SET data = json_set(data, '$.owner_id', s.id)
FROM sessions AS s WHERE tbl = 'tasks' AND data ->> 'state' != 'done' AND data ->> 'owner_id' IS NULL AND s.name = data ->> 'owner';

-- The settings of landing are now each project's own.
INSERT INTO blobs SELECT '`+UpgradeBlob+`', CAST((
	SELECT json_group_array(json_set(data, '$.team_is_up', json(iif(EXISTS (SELECT 1 FROM sessions WHERE in_team AND project = data ->> 'project'), 'true', 'false'))))
	FROM records WHERE tbl = 'land_settings') AS BLOB)
WHERE EXISTS (SELECT 1 FROM blobs) OR EXISTS (SELECT 1 FROM records);
DROP TABLE sessions;

-- The queue starts afresh. What it was checking, it checks again.
DELETE FROM members WHERE seq IN (SELECT seq FROM records WHERE tbl IN ('land_settings', 'land_queues'));
DELETE FROM records WHERE tbl IN ('land_settings', 'land_queues');
DELETE FROM effects WHERE data ->> '$.cause.table' = 'land_queues' AND data ->> 'kind' = 'notify'
	OR data ->> '$.args.command[0]' IN ('rt:land-merge', 'rt:land-check', 'rt:land-move', 'rt:land-wait', 'rt:land-clear');
UPDATE records SET data = json_remove(json_set(data, '$.state', 'queued'), '$.delay', '$.landing.log')
WHERE tbl = 'tasks' AND data ->> 'state' IN ('queued', 'checking') AND json_type(data, '$.landing') = 'object';
`, "BLOB_JSON", asJSON) + renameTaskFields("TRUE", "held", "pr", "unchecked", "handed_over")
}
