-- When the file was last stored, so that an upload that no message took can be let go.
ALTER TABLE file_uses ADD COLUMN since INTEGER;
