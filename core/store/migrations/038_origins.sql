-- The file or address whose record a document is: another file's record of the same id is another document.
ALTER TABLE knowledge_documents ADD COLUMN origin TEXT NOT NULL DEFAULT '';
