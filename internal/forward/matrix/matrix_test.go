// Package matrix_test kills shelfd or a database at each moment of a transaction,
// checks what is left in doubt, and then checks the recovery.
package matrix_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/e2e/testrig"
	"shelfd/internal/forward/faultpoint"
	"shelfd/internal/forward/twophase"
)

// moment is a fault point, and the state that a kill there leaves.
type moment struct {
	point faultpoint.Point
	// decision is the logged decision on the subject's prepared branch, or empty if it has none.
	decision twophase.Action
	// subjectHas and partnerHas say whether the batch is committed there.
	subjectHas, partnerHas bool
}

func moments(twoPhase bool) []moment {
	if !twoPhase { // a plain transaction is never prepared or decided, so never in doubt
		return []moment{
			{point: faultpoint.BeforePrepare},
			{point: faultpoint.DuringCommit, subjectHas: true},
			{point: faultpoint.DuringRollback},
		}
	}
	return []moment{
		{point: faultpoint.BeforePrepare},
		{point: faultpoint.AfterPrepare, decision: twophase.Rollback},
		{point: faultpoint.AfterDecision, decision: twophase.Commit},
		{point: faultpoint.DuringCommit, decision: twophase.Commit, partnerHas: true},
		{point: faultpoint.DuringRollback, decision: twophase.Rollback},
	}
}

type scenario struct {
	moment
	twoPhase, killShelfd, writes bool
	// subject is the database under test. partner is the group's other member, which is never killed.
	subject, partner *server
}

func pick(first bool, a, b string) string { return map[bool]string{true: a, false: b}[first] }

func (s scenario) name() string {
	return strings.Join([]string{
		pick(s.twoPhase, "two-phase", "one-phase"), pick(s.killShelfd, "kill-shelfd", "kill-database"),
		string(s.point), pick(s.writes, "writes", "changes-nothing"),
	}, "/")
}

func skipUnlessSlow(t *testing.T) {
	if os.Getenv("CI") != "true" && os.Getenv("SHELFD_SLOW") == "" {
		t.Skip("this takes up to a minute; set SHELFD_SLOW=1 to run it")
	}
}

func TestMatrix(t *testing.T) {
	skipUnlessSlow(t)
	for name, start := range map[string]func(*testing.T) *server{"postgres": startPostgres, "mariadb": startMariaDB} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, s := range scenarios(start(t), startPostgres(t)) {
				// What a failed case leaves in doubt would stall the rest.
				if !t.Run(s.name(), s.run) {
					return
				}
			}
		})
	}
}

func scenarios(subject, partner *server) (all []scenario) {
	both := []bool{true, false}
	for _, twoPhase := range both {
		for _, killShelfd := range both {
			for _, at := range moments(twoPhase) {
				for _, writes := range both {
					all = append(all, scenario{at, twoPhase, killShelfd, writes, subject, partner})
				}
			}
		}
	}
	return all
}

func (s scenario) run(t *testing.T) {
	s.subject.empty()
	s.partner.empty()
	shop := newShop(t, s.config())
	if !s.twoPhase && !s.writes {
		// A lone destination changes nothing when it is sent what it has.
		shop.Start()
		shop.awaitCaughtUp()
		shop.Stop()
		shop.Run("destination", "rewind", "subject")
	}
	if s.point == faultpoint.DuringRollback && s.twoPhase {
		s.partner.refuseAt("prepare")
	} else if s.point == faultpoint.DuringRollback {
		s.subject.refuseAt("write")
	}

	resume := shop.runTo(s.point)
	if s.killShelfd {
		shop.Kill()
	} else {
		s.subject.Restart()
	}
	s.requireInDoubt(t, shop)

	s.subject.relent()
	s.partner.relent()
	resume()
	if s.killShelfd {
		shop.Start()
	}
	s.requireRecovered(t, shop)
}

func (s scenario) config() string {
	if !s.twoPhase {
		return s.subject.entry("subject", "")
	}
	const group = "commit_group = \"books\"\n"
	subject := s.subject.entry("subject", group)
	partner := s.partner.entry("partner", group)
	if !s.writes {
		subject += "kinds = [\"missing\"]\n"
	}
	// Members go in the config's order, and the subject must be prepared but unfinished at the point.
	if s.point == faultpoint.DuringCommit {
		return partner + subject
	}
	return subject + partner
}

func (s scenario) requireInDoubt(t *testing.T, shop *shop) {
	// MariaDB does not log a branch that changed nothing, so its own crash ends it.
	prepared := s.decision != "" && (s.writes || s.killShelfd || !s.subject.forgetsEmptyBranches)
	require.Equal(t, prepared, s.subject.prepared(t) == 1, "a branch is prepared")
	s.subject.requireSales(t, s.writes && s.subjectHas || !s.writes && !s.twoPhase)
	s.partner.requireSales(t, s.partnerHas)
	if !s.killShelfd {
		return
	}
	listed := shop.Run("tx", "list", "--json")
	if !prepared {
		require.Empty(t, listed)
		return
	}
	var doubt twophase.InDoubt
	require.NoError(t, json.Unmarshal([]byte(listed), &doubt))
	require.Equal(t, s.decision, doubt.Decision)
	require.Contains(t, doubt.Branches, twophase.DoubtBranch{Destination: "subject", State: twophase.Prepared})
	require.True(t, strings.HasPrefix(doubt.ID, fmt.Sprintf("shelfd.test.%s.", shop.epoch)), doubt.ID)

	against := map[twophase.Action]string{twophase.Commit: "rollback", twophase.Rollback: "commit"}[s.decision]
	_, warning, status := shop.Try("tx", against, doubt.ID)
	require.Equal(t, 1, status)
	require.Contains(t, warning, "against the logged decision")
}

func (s scenario) requireRecovered(t *testing.T, shop *shop) {
	shop.awaitCaughtUp()
	testrig.WaitFor(t, "nothing is prepared", func() bool { return s.subject.prepared(t)+s.partner.prepared(t) == 0 })
	s.subject.requireSales(t, s.writes || !s.twoPhase)
	s.partner.requireSales(t, s.twoPhase)
	require.Empty(t, shop.Run("tx", "list", "--json"))
}
