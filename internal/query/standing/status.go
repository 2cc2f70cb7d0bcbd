package standing

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/query/sandbox"
)

// State says whether a query makes alerts.
type State string

// The states of a query.
const (
	Running State = "running"
	// Waiting is held up by the archive, and loses nothing.
	Waiting State = "waiting"
	// Stopped passed a limit or failed. It stays so until it is changed or resumed, or shelfd restarts.
	Stopped State = "stopped"
)

// Status is a query as an administrator sees it.
type Status struct {
	Name  string         `json:"name"`
	SQL   string         `json:"sql"`
	State State          `json:"state"`
	Fault *sandbox.Fault `json:"fault,omitempty"`
	// Alerts and LastAlert cover the time since the query was last started.
	Alerts    int64       `json:"alerts"`
	LastAlert events.Time `json:"last_alert,omitzero"`
	// Backlog is how many events the query has yet to look at.
	Backlog int64 `json:"backlog"`
}

// query is a declared query and how it fares.
type query struct {
	config.Query
	// declaredAt is the seq after which it starts, unless it has a checkpoint.
	declaredAt int64
	stop       func()
	through    atomic.Int64

	mutex     sync.Mutex
	failure   error
	alerts    int64
	lastAlert events.Time
}

// report notes a failure, or with nil the end of one. It tells whether a failure is news.
func (q *query) report(failure error) (news bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	news, q.failure = q.failure == nil, failure
	return news
}

func (q *query) count(stored []events.Event) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.alerts += int64(len(stored)); len(stored) > 0 {
		q.lastAlert = stored[len(stored)-1].Time
	}
}

func (q *query) status(head int64) Status {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	s := Status{Name: q.Name, SQL: q.SQL, State: Running, Alerts: q.alerts, LastAlert: q.lastAlert, Backlog: max(0, head-q.through.Load())}
	if fault, own := errors.AsType[*sandbox.Fault](q.failure); own {
		s.State, s.Fault, s.Backlog = Stopped, fault, 0
	} else if q.failure != nil {
		s.State, s.Fault = Waiting, &sandbox.Fault{Code: "archive_failed", Message: q.failure.Error(), Mend: "free disk space, or run shelfd doctor"}
	}
	return s
}

// Queries gives the status of every declared query.
func (e *Engine) Queries() []Status {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	all := make([]Status, len(e.queries))
	for i, q := range e.queries {
		all[i] = q.status(e.store.Head())
	}
	return all
}

// Metrics gives the queries' collector.
func (e *Engine) Metrics() prometheus.Collector {
	byQuery := []string{"query"}
	alerts := prometheus.NewDesc("shelfd_query_alerts_total", "Alerts that a standing query made.", byQuery, nil)
	backlog := prometheus.NewDesc("shelfd_query_backlog", "Events that a standing query has yet to look at.", byQuery, nil)
	stopped := prometheus.NewDesc("shelfd_query_stopped", "Whether a standing query was stopped.", byQuery, nil)
	return prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) {
		for _, q := range e.Queries() {
			isStopped := 0.0
			if q.State == Stopped {
				isStopped = 1
			}
			metrics <- prometheus.MustNewConstMetric(alerts, prometheus.CounterValue, float64(q.Alerts), q.Name)
			metrics <- prometheus.MustNewConstMetric(backlog, prometheus.GaugeValue, float64(q.Backlog), q.Name)
			metrics <- prometheus.MustNewConstMetric(stopped, prometheus.GaugeValue, isStopped, q.Name)
		}
	})
}
