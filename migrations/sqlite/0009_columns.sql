-- No table changes. New packs are columns, and new rows use a zstd dictionary, which an older Glassbox can't read.
SELECT 1;
