package graph

import (
	"kumquat/core/deed"
	"kumquat/core/message"
	"kumquat/core/store"
)

// forgettable is a fact or a preference, as far as a deed tells them apart.
type forgettable struct {
	ID    int64
	Scope message.Scope
	Text  string
}

func (f forgettable) deed(kind deed.Kind) deed.Deed {
	return deed.OfRow(kind, f.ID, string(f.Scope), f.Text)
}

func forgettables(tx *store.Tx, kind deed.Kind, where string, args ...any) ([]forgettable, error) {
	table := "facts"
	if kind == deed.PreferenceForgotten {
		table = "preferences"
	}
	return store.All[forgettable](tx, "SELECT id, scope, text FROM "+table+" WHERE "+where, args...)
}

// noteForgotten records that the rows which a constant clause picks are to stay forgotten after a restore.
func noteForgotten(tx *store.Tx, kind deed.Kind, where string, args ...any) error {
	rows, err := forgettables(tx, kind, where, args...)
	for _, row := range rows {
		if err == nil {
			err = deed.Note(tx, row.deed(kind))
		}
	}
	return err
}

// forgetPreferences is dropPreferences at someone's wish.
func (g *Graph) forgetPreferences(tx *store.Tx, where string, args ...any) error {
	if err := noteForgotten(tx, deed.PreferenceForgotten, where, args...); err != nil {
		return err
	}
	return g.dropPreferences(tx, where, args...)
}

// Redo forgets a fact or a preference again, if a restore has brought it back.
func (g *Graph) Redo(tx *store.Tx, d deed.Deed) error {
	rows, err := forgettables(tx, d.Kind, "id = ?", d.Row())
	switch {
	case len(rows) == 0 || rows[0].deed(d.Kind).Key != d.Key:
		return err
	case d.Kind == deed.FactForgotten:
		return g.Forget(tx, rows[0].Scope, d.Row())
	default:
		return g.ForgetPreference(tx, rows[0].Scope, d.Row())
	}
}
