package matrix_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/e2e/testrig"
	"shelfd/internal/forward/faultpoint"
	"shelfd/internal/forward/twophase"
	"shelfd/internal/query/federated"
)

// writeScenario is a scenario for shelfd query --write. A subject that does not write is read, and locked for nothing.
type writeScenario scenario

func TestWriteMatrix(t *testing.T) {
	skipUnlessSlow(t)
	for name, start := range map[string]func(*testing.T) *testrig.Database{
		"postgres": func(t *testing.T) *testrig.Database { return testrig.StartPostgres(t) },
		"mariadb":  func(t *testing.T) *testrig.Database { return testrig.StartMariaDB(t) },
		"mysql":    func(t *testing.T) *testrig.Database { return testrig.StartMySQL(t) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			subject := &server{Database: start(t), listPrepared: pick(name == "postgres", `SELECT gid FROM pg_prepared_xacts`, `XA RECOVER`)}
			partner := &server{Database: testrig.StartPostgres(t), listPrepared: `SELECT gid FROM pg_prepared_xacts`}
			subject.Exec(`CREATE TABLE stock (id int PRIMARY KEY, n int)`, `INSERT INTO stock VALUES (1, 0)`)
			partner.Exec(`CREATE TABLE stock (id int PRIMARY KEY, n int CHECK (n >= 0))`, `INSERT INTO stock VALUES (1, 0), (2, 0)`,
				`CREATE TABLE orders (id int REFERENCES stock DEFERRABLE INITIALLY DEFERRED)`)
			// Sources are prepared and told in this order, so the subject is the one left during a commit or a rollback.
			// One serve runs through all cases, with the subject in a child for one kind of server.
			shop := newShop(t, partner.source("first", false)+subject.source("subject", name == "mariadb")+partner.source("last", false))
			shop.Start()
			for _, s := range scenarios(subject, partner) {
				// MySQL is slow, so it is only written, and killed only where it must keep a prepared branch.
				if name == "mysql" && (!s.writes || !s.killShelfd && s.point != faultpoint.AfterDecision) {
					continue
				}
				if !t.Run(s.name(), func(t *testing.T) { writeScenario(s).run(t, shop) }) {
					return
				}
			}
		})
	}
}

func (s *server) source(name string, isolate bool) string {
	return fmt.Sprintf("[[source]]\nname = %q\nurl = %q\ntables = [\"stock\", \"orders\"]\nwritable = true\nisolate = %t\n", name, s.URL, isolate)
}

func (s writeScenario) script() string {
	const add = "UPDATE %s.stock SET n = n + (SELECT count(*) FROM subject.stock) WHERE id = %d;"
	script := fmt.Sprintf(add, "subject", map[bool]int{true: 1, false: 99}[s.writes])
	if s.twoPhase || !s.writes {
		script += fmt.Sprintf(add, "first", 1)
	}
	if s.twoPhase {
		script += fmt.Sprintf(add, "last", 2)
	}
	if s.point == faultpoint.DuringRollback {
		// The first is refused at the prepare, and the second at once.
		script += pick(s.twoPhase, "INSERT INTO last.orders VALUES (99)", "UPDATE last.stock SET n = -1 WHERE id = 2")
	}
	return script
}

// outcome is what the record must say in the end, and committed what the servers must hold.
func (s writeScenario) outcome() (outcome federated.Outcome, committed bool) {
	switch {
	case s.point == faultpoint.DuringRollback:
		return federated.RolledBack, false
	case s.point == faultpoint.DuringCommit && !s.twoPhase && s.killShelfd:
		return federated.Unknown, true
	case s.point == faultpoint.AfterDecision, s.point == faultpoint.DuringCommit:
		return federated.Committed, true
	case !s.killShelfd && (!s.writes || s.point == faultpoint.AfterPrepare):
		// A source that was only read is not missed, and a prepared branch outlives its server's crash.
		return federated.Committed, true
	}
	return federated.RolledBack, false
}

func (s writeScenario) run(t *testing.T, shop *shop) {
	// A real change flushes MariaDB's log. Without one, a crash brings back the branch that the last case rolled back.
	s.subject.Exec(`UPDATE stock SET n = 9`, `UPDATE stock SET n = 0`)
	s.partner.Exec(`UPDATE stock SET n = 0`)
	exited := make(chan int, 1)
	resume := shop.holdAt(s.point, func() {
		go func() {
			_, _, status := shop.Try("query", "--write", "--timeout=2m", s.script())
			exited <- status
		}()
	})
	if s.killShelfd {
		shop.Kill()
	} else {
		s.subject.Restart()
	}
	s.requireInDoubt(t, shop)
	resume()
	if s.killShelfd {
		shop.Start()
	}

	outcome, committed := s.outcome()
	require.Equal(t, committed && !s.killShelfd, <-exited == 0, "the command says that it committed")
	testrig.WaitFor(t, "nothing is in doubt", func() bool {
		return s.subject.prepared(t)+s.partner.prepared(t) == 0 && strings.Contains(shop.Must(http.MethodGet, "/api/v1/transactions", ""), `"transactions":[]`)
	})
	s.subject.requireStock(t, committed && s.writes)
	s.partner.requireStock(t, committed && (s.twoPhase || !s.writes), committed && s.twoPhase)
	require.Equal(t, outcome, testrig.GetJSON[federated.Records](shop.Appliance, "/api/v1/query/writes").Writes[0].Outcome)
}

func (s writeScenario) requireInDoubt(t *testing.T, shop *shop) {
	require.Equal(t, s.writes && s.decision != "", s.subject.prepared(t) == 1, "the subject has a prepared branch")
	s.subject.requireStock(t, s.writes && s.subjectHas)
	if !s.killShelfd {
		return
	}
	listed := shop.Run("tx", "list", "--json")
	if s.decision == "" {
		require.Empty(t, listed)
		return
	}
	var doubt twophase.InDoubt
	require.NoError(t, json.Unmarshal([]byte(listed), &doubt))
	require.Equal(t, s.decision, doubt.Decision)
	if s.writes {
		require.Contains(t, doubt.Branches, twophase.DoubtBranch{Destination: "source:subject", State: twophase.Prepared})
	}
}

// requireStock takes, for each row, whether the write has reached it.
func (s *server) requireStock(t *testing.T, written ...bool) {
	t.Helper()
	var wanted []string
	for _, each := range written {
		wanted = append(wanted, pick(each, "1", "0"))
	}
	counts, err := s.Column(`SELECT n FROM stock ORDER BY id`)
	require.NoError(t, err)
	require.Equal(t, wanted, counts, s.URL)
}
