package inbox

import (
	"time"

	"kumquat/core/message"
	"kumquat/core/store"
)

// Erase takes lines out of the log and out of everything built from them, for good.
func (in *Inbox) Erase(tx *store.Tx, lines ...*Line) error {
	for _, line := range lines {
		if err := bury(tx, line.Address, line.ExternalID); err != nil {
			return err
		}
	}
	return in.remove(tx, in.OnErased, lines...)
}

// Expire takes out lines that are older than the owner keeps. What was learned from them stays.
func (in *Inbox) Expire(tx *store.Tx, lines ...*Line) error {
	for _, line := range lines {
		line.aged = true
	}
	return in.remove(tx, in.OnExpired, lines...)
}

func (in *Inbox) remove(tx *store.Tx, after []func(*store.Tx, ...*Line) error, lines ...*Line) error {
	for _, line := range lines {
		for _, erase := range in.OnErase {
			if err := erase(tx, line); err != nil {
				return err
			}
		}
		if err := tx.Exec("DELETE FROM messages WHERE id = ?", line.ID); err != nil {
			return err
		}
	}
	for _, erased := range after {
		if err := erased(tx, lines...); err != nil {
			return err
		}
	}
	return nil
}

// recall also covers a message that the log never had.
func (in *Inbox) recall(tx *store.Tx, chat message.Address, externalID string) error {
	line, err := stored(tx, chat, externalID)
	if err != nil {
		return err
	}
	if line == nil {
		return bury(tx, chat, externalID)
	}
	tx.After(func() { in.rowless.withdrawn(line) })
	return in.Erase(tx, line)
}

func bury(tx *store.Tx, chat message.Address, externalID string) error {
	if chat.Account == "" || externalID == "" {
		return nil
	}
	return tx.Exec("REPLACE INTO tombstones VALUES (?, ?, ?, ?)", chat.Scope, chat.Account, externalID, time.Now())
}

func standIn(q store.Querier, chat message.Address, externalID string) (*Line, error) {
	_, buried, err := store.Find[int](q, "SELECT 1 FROM tombstones WHERE scope = ? AND account = ? AND external_id = ?", chat.Scope, chat.Account, externalID)
	if !buried {
		return nil, err
	}
	line := LineFor(message.Caller{Address: chat, Name: "某人", Level: message.Member})
	line.ExternalID, line.Segments = externalID, []message.Segment{{Type: message.Label, Text: "已删除的消息"}}
	return line, nil
}
