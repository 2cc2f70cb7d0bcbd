package matrix_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/forward"
	"shelfd/internal/forward/faultpoint"
	"shelfd/internal/forward/queue"
	"shelfd/store"
)

// sales is the size of the one batch that each case delivers.
const sales = 3

// server is a database with a ledger, which has no key and so shows a statement that ran twice.
type server struct {
	*testrig.Database
	listPrepared         string
	forgetsEmptyBranches bool
}

// A row in the table refusing makes a server fail at that step, with an error that passes.
func startPostgres(t *testing.T) *server {
	s := &server{Database: testrig.StartPostgres(t), listPrepared: `SELECT gid FROM pg_prepared_xacts`}
	s.createTables(t)
	s.Exec(`CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF EXISTS (SELECT FROM refusing WHERE step = TG_ARGV[0]) THEN RAISE serialization_failure; END IF; RETURN NEW; END $$`,
		`CREATE TRIGGER refuse BEFORE INSERT ON shelfd_positions FOR EACH ROW EXECUTE FUNCTION refuse('write')`,
		`CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON shelfd_events INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse('prepare')`)
	return s
}

func startMariaDB(t *testing.T) *server {
	s := &server{Database: testrig.StartMariaDB(t), listPrepared: `XA RECOVER`, forgetsEmptyBranches: true}
	s.createTables(t)
	s.Exec(`CREATE TRIGGER refuse BEFORE INSERT ON shelfd_positions FOR EACH ROW
		IF EXISTS (SELECT 1 FROM refusing WHERE step = 'write') THEN SIGNAL SQLSTATE '40001'; END IF`)
	return s
}

func (s *server) createTables(t *testing.T) {
	require.Nil(t, forward.Probe(t.Context(), config.Default(), config.Destination{URL: config.URL(s.URL)}))
	s.Exec(`CREATE TABLE ledger (id text)`, `CREATE TABLE refusing (step text)`)
}

func (s *server) empty() {
	s.Exec(`DELETE FROM ledger`, `DELETE FROM shelfd_events`, `DELETE FROM refusing`)
}

func (s *server) refuseAt(step string) { s.Exec(`INSERT INTO refusing VALUES ('` + step + `')`) }

func (s *server) relent() { s.Exec(`DELETE FROM refusing`) }

func (s *server) entry(name, more string) string {
	return fmt.Sprintf("[[destination]]\nname = %q\nurl = %q\nstatement = \"INSERT INTO ledger VALUES (:id)\"\n%s", name, s.URL, more)
}

func (s *server) prepared(t *testing.T) (count int) {
	rows, err := s.DB.Query(s.listPrepared)
	require.NoError(t, err)
	defer rows.Close()
	for rows.Next() {
		count++
	}
	require.NoError(t, rows.Err())
	return count
}

func (s *server) requireSales(t *testing.T, committed bool) {
	t.Helper()
	wanted := "0"
	if committed {
		wanted = fmt.Sprint(sales)
	}
	counts, err := s.Column(`SELECT count(*) FROM shelfd_events UNION ALL SELECT count(*) FROM ledger`)
	require.NoError(t, err)
	require.Equal(t, []string{wanted, wanted}, counts, "events and ledger rows at %s", s.URL)
}

// shop is shelfd with fault points, on an archive that holds the sales.
type shop struct {
	*testrig.Appliance
	t             *testing.T
	epoch, points string
}

func newShop(t *testing.T, destinations string) *shop {
	s := &shop{Appliance: testrig.NewAppliance(t, destinations), t: t, points: t.TempDir()}
	s.Binary = testrig.Binary(t, "faultpoints")
	s.Env = append(s.Env, faultpoint.DirVariable+"="+s.points)
	archive := testrig.ReopenStore(t, s.DataDir)
	s.epoch = archive.Epoch()
	require.NoError(t, archive.Write(t.Context(), func(tx *store.Tx) error {
		return tx.Append(slices.Repeat([]events.Event{{Kind: events.Sold, Quantity: 1}}, sales))
	}))
	require.NoError(t, archive.Close())
	return s
}

// runTo starts shelfd and holds it at a point, until resume is called.
func (s *shop) runTo(point faultpoint.Point) (resume func()) {
	return s.holdAt(point, func() { s.Start() })
}

func (s *shop) holdAt(point faultpoint.Point, setOff func()) (resume func()) {
	armed := filepath.Join(s.points, string(point))
	require.NoError(s.t, os.WriteFile(armed, nil, 0o600))
	setOff()
	s.Await("it reaches "+string(point), func() bool {
		_, err := os.Stat(armed + faultpoint.ReachedSuffix)
		return err == nil
	})
	return func() { require.NoError(s.t, os.Remove(armed+faultpoint.ReachedSuffix)) }
}

func (s *shop) awaitCaughtUp() {
	s.Await("every destination has caught up", func() bool {
		all := testrig.GetJSON[forward.DestinationList](s.Appliance, "/api/v1/destinations").Destinations
		return !slices.ContainsFunc(all, func(d forward.Status) bool { return d.State != queue.Online || d.Backlog > 0 })
	})
}
