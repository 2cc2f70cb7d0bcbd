package standing

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/fault"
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
	Name  string       `json:"name"`
	SQL   string       `json:"sql"`
	State State        `json:"state" enum:"running,waiting,stopped"`
	Fault *fault.Error `json:"fault,omitempty"`
	// Alerts and LastAlert cover the time since the query was last started.
	Alerts    int64       `json:"alerts"`
	LastAlert events.Time `json:"last_alert,omitzero"`
	// Backlog is how many events or reads the query has yet to look at.
	Backlog int64 `json:"backlog"`
	// Evaluation is empty until the query has started.
	Evaluation  Evaluation `json:"evaluation,omitempty" enum:"incremental,full"`
	MissedReads int64      `json:"missed_reads,omitempty" doc:"Reads that came while the query was too far behind"`
}

// query is a declared query and how it fares.
type query struct {
	config.Query
	// declaredAt is the seq after which it starts, unless it has a checkpoint.
	declaredAt int64
	stop       func()
	through    atomic.Int64
	missed     atomic.Int64

	mutex sync.Mutex
	// head is that of the query's input.
	head       func() int64
	evaluation Evaluation
	failure    error
	alerts     int64
	lastAlert  events.Time
}

func (q *query) opened(m *machine, through int64) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.head = m.relation.input.head
	q.evaluation = m.evaluation
	q.through.Store(through)
}

// report notes a failure, or with nil the end of one. It tells whether a failure is news.
func (q *query) report(failure error) (news bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	news = q.failure == nil
	q.failure = failure
	return news
}

func (q *query) count(stored []events.Event) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.alerts += int64(len(stored))
	if len(stored) > 0 {
		q.lastAlert = stored[len(stored)-1].Time
	}
}

func (q *query) status() Status {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	s := Status{
		Name: q.Name, SQL: q.SQL, Alerts: q.alerts, LastAlert: q.lastAlert,
		Backlog: max(0, q.head()-q.through.Load()), Evaluation: q.evaluation, MissedReads: q.missed.Load(),
	}
	switch {
	case q.failure == nil:
		s.State = Running
	case sandbox.IsFault(q.failure):
		s.State = Stopped
		s.Fault = fault.From(q.failure).WithField("")
		s.Backlog = 0
	default:
		s.State = Waiting
		s.Fault = fault.New(fault.Internal, "archive_failed", "%w", q.failure).
			WithFix("free disk space, or run shelfd doctor")
	}
	return s
}

// Queries gives the status of every declared query.
func (e *Engine) Queries() []Status {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	all := make([]Status, len(e.queries))
	for i, q := range e.queries {
		all[i] = q.status()
	}
	return all
}

// Warnings tells of the queries that were stopped.
func (e *Engine) Warnings(context.Context) (warnings []fault.Error) {
	for _, q := range e.Queries() {
		if q.State == Stopped {
			warnings = append(warnings, fault.Error{
				Code: "query_stopped",
				Message: fmt.Sprintf("The standing query %s was stopped, so it makes no alerts: %s.",
					q.Name, q.Fault.Message),
				Fix: "An administrator can change the query, or resume it.",
			})
		}
	}
	return warnings
}

// Metrics gives the queries' collector.
func (e *Engine) Metrics() []prometheus.Collector {
	byQuery := []string{"query"}
	alerts := prometheus.NewDesc("shelfd_query_alerts_total", "Alerts that a standing query made.", byQuery, nil)
	backlog := prometheus.NewDesc("shelfd_query_backlog", "Events that a standing query has yet to look at.", byQuery, nil)
	stopped := prometheus.NewDesc("shelfd_query_stopped", "Whether a standing query was stopped.", byQuery, nil)
	collector := prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) {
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
	return []prometheus.Collector{collector}
}
