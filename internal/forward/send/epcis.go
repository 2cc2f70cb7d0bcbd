package send

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/plumbing/wait"
)

const (
	firstPoll = 50 * time.Millisecond
	lastPoll  = 2 * time.Second
	// alreadyStored ends the type of the error that a repository gives for an event id that it has.
	alreadyStored = "ResourceAlreadyExistsException"
)

// epcisSender posts batches to the capture interface of an EPCIS 2.0 repository.
type epcisSender struct {
	*httpSender
	zone func() *time.Location
	// pending is a job whose end has not been seen. The same batch waits for it again, and starts no other.
	pending captureJob
}

type captureJob struct {
	address         *url.URL
	firstID, lastID string
}

type captureStatus struct {
	Running *bool          `json:"running"`
	Success bool           `json:"success"`
	Errors  []captureError `json:"errors"`
}

type captureError struct{ Type, Title, Detail string }

// NewEPCIS returns the sender for http:// and https:// with format = "epcis".
func NewEPCIS(d config.Destination, who Identity) (Sender, error) {
	sender, err := newHTTPSender(d)
	if err != nil {
		return nil, err
	}
	sender.header = http.Header{
		"GS1-EPCIS-Version": {"2.0.0"}, "GS1-CBV-Version": {"2.0.0"}, "GS1-Capture-Error-Behaviour": {"rollback"},
	}
	return &epcisSender{httpSender: sender, zone: who.Zone}, nil
}

// Send returns nil once the repository has stored the batch.
func (e *epcisSender) Send(ctx context.Context, batch []Message) error {
	var job captureJob
	if len(batch) > 0 {
		job = captureJob{firstID: batch[0].ID, lastID: batch[len(batch)-1].ID}
	}
	body, count, err := encodeEPCIS(batch, e.zone(), time.Now())
	if err != nil || count == 0 && len(batch) > 0 {
		return err
	}
	if e.pending.address == nil || e.pending.firstID != job.firstID || e.pending.lastID != job.lastID {
		if job.address, err = e.capture(ctx, body); err != nil || job.address == nil {
			return err
		}
		e.pending = job
	}
	return e.awaitJob(ctx, count)
}

// capture gives the job's address, or nil if the repository stored the document before it answered.
func (e *epcisSender) capture(ctx context.Context, document []byte) (*url.URL, error) {
	got, err := e.exchange(ctx, http.MethodPost, string(e.URL), document)
	if err != nil || got.status != http.StatusAccepted {
		return nil, err
	}
	own := e.Address()
	job, err := own.Parse(got.header.Get("Location"))
	if err != nil || got.header.Get("Location") == "" {
		return nil, Fail(Block, CodeAddress, "the repository named no capture job", "Give the address of its capture interface, which ends in /capture.")
	}
	// Behind a proxy a repository may name an inner host, and the credentials must go to no other.
	job.Scheme = own.Scheme
	job.Host = own.Host
	job.User = own.User
	return job, nil
}

func (e *epcisSender) awaitJob(ctx context.Context, count int) error {
	for pause := firstPoll; wait.For(ctx, pause); pause = min(2*pause, lastPoll) {
		got, err := e.exchange(ctx, http.MethodGet, e.pending.address.String(), nil)
		var status captureStatus
		switch {
		case ctx.Err() != nil:
		case got.status == http.StatusNotFound, got.status == http.StatusGone:
			e.pending = captureJob{}
			return Fail(Retry, CodeBusy, "the repository has forgotten the capture job, so the batch goes again", FixWait)
		case err != nil:
			return Fail(Retry, Explain(err).Fault.Code, "the capture job cannot be followed: "+err.Error(), FixWait)
		case json.Unmarshal(got.body, &status) != nil, status.Running == nil:
			e.pending = captureJob{}
			return Fail(Retry, CodeAddress, "the answer about the capture job is not one of EPCIS 2.0", "Check the url, and that the network shows no sign-in page.")
		case !*status.Running:
			e.pending = captureJob{}
			return e.outcome(status, count)
		}
	}
	return Fail(Retry, CodeTimeout, "the capture job is still running", FixWait)
}

func (e *epcisSender) outcome(status captureStatus, count int) error {
	has := func(exception string) bool {
		return slices.ContainsFunc(status.Errors, func(each captureError) bool { return strings.HasSuffix(each.Type, exception) })
	}
	// A repeat among several events spoils them all, so the batch is split until the repeat stands alone.
	if status.Success || count == 1 && has(alreadyStored) {
		return nil
	}
	cause := "the capture job failed"
	if len(status.Errors) > 0 {
		cause += e.quote([]byte(status.Errors[0].Title + " " + status.Errors[0].Detail))
	}
	switch {
	case has("SecurityException"):
		return Fail(Block, CodeCredentials, cause, FixCredentials)
	case has("ImplementationException"):
		return Fail(Retry, CodeBusy, cause, FixWait)
	}
	return Fail(Split, CodeEventRefused, cause, FixEvent)
}
