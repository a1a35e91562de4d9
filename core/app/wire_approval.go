package app

import (
	"kumquat/core/approval"
	"kumquat/core/toolbox"
)

// wireLedger comes before the tool gate, which needs it.
func (a *App) wireLedger() {
	a.approvals = approval.New(approval.Parts{
		DB: a.db, Inbox: a.inbox, Outbox: a.outbox, Language: a.language, Log: a.log,
		Settings: section(a, func(s *Settings) approval.Settings { return s.Approvals }),
		Masters:  section(a, func(s *Settings) []string { return s.Masters }),
	})
}

func (a *App) wireApproval() error {
	a.alerts.Decide(a.approvals, a.onebot.CallFor)
	a.inbox.OnNotice = append(a.inbox.OnNotice, a.approvals.Notice)
	a.sources.Add(a.approvals.Follower())
	a.routes = append(a.routes, a.approvals.Routes)
	a.onStart("approvals", a.approvals.Start)
	a.onStop(a.approvals.Close)

	keeper := toolbox.State{DB: a.db}
	return a.tools.Add(append(keeper.Tools(),
		toolbox.Asker{Ledger: a.approvals, Hand: a.chat.Hand}.Tool(),
		toolbox.Directory{DB: a.db, Call: a.onebot.CallFor, Zone: a.zone}.Tool(),
	)...)
}
