package toolbox

import (
	"kumquat/core/message"
	"kumquat/core/source"
	"kumquat/core/store"
)

// Followers erase a chat's data and waiting list, and a person's places in those.
func (State) Followers() []source.Follower {
	state := source.Table{Name: "state", Chat: "scope = ?1", Counted: "saved"}
	return []source.Follower{
		source.Table{Name: "queue", Person: "user_id = ?1", Chat: "scope = ?1", Counted: "queued"}.Follower(),
		state.Follower(),
		{
			Name: "state by person",
			Follow: func(tx *store.Tx, w source.Withdrawal) error {
				rows, err := keyedBy(tx, w.Person())
				if len(rows) == 0 {
					return err
				}
				return tx.Exec("DELETE FROM state WHERE rowid IN (SELECT value FROM json_each(?))", rows)
			},
			Count: func(q store.Querier, w source.Withdrawal, counts source.Counts) error {
				rows, err := keyedBy(q, w.Person())
				counts[state.Counted] += len(rows)
				return err
			},
		},
	}
}

// keyedBy finds what groups keep under a key that names the person. Their other entries are shared.
func keyedBy(q store.Querier, userID string) (rows []int64, err error) {
	if userID == "" {
		return nil, nil
	}
	err = store.Each(q, func(entry struct {
		Row int64
		Key string
	},
	) {
		if _, _, names := message.CutWord(entry.Key, userID); names {
			rows = append(rows, entry.Row)
		}
	}, "SELECT rowid, key FROM state WHERE instr(key, ?) AND scope != ?", userID, message.Private(userID))
	return rows, err
}
