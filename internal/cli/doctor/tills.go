package doctor

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/httpapi/control"
	"shelfd/internal/sales/tills"
)

func (e *examination) tryTill(ctx context.Context, client *control.Client, status tills.Status) {
	check := "till " + status.Name
	test := tills.Test{Till: config.Till{Name: status.Name}}
	trial, err := control.Send[tills.TestResult](ctx, client, http.MethodPost, "/api/v1/tills/test", test)
	trouble := cmp.Or(status.Fault, trial.Fault)
	switch {
	case err != nil:
		e.fail(check, err)
	case trouble != nil:
		e.report(Finding{check, Fault, trouble.Message, trouble.Fix})
	case status.Products.Fault != nil:
		e.report(Finding{check, Warning, "its products do not arrive: " + status.Products.Fault.Message, status.Products.Fault.Fix})
	case status.LastSale.IsZero():
		e.pass(check, "it answers")
	default:
		e.pass(check, "it answers; the last sale was heard %s ago", time.Since(status.LastSale).Round(time.Second))
	}
}
