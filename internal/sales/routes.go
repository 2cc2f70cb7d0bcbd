package sales

import (
	"context"

	"shelfd/internal/catalog/upload"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

// Routes serves the tills.
func (s *Service) Routes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.JSON("POST /api/v1/sales", web.RoleStaff,
			"Report one receipt, whole or not at all; the same id again changes nothing", s.postReceipt),
		httpapi.JSON("POST /api/v1/sales/import", web.RoleStaff,
			"Take the sales in a till's export", upload.Handler(s.uploads, s.Import)),
	}
}

type receiptInput struct {
	Body Receipt `body:"loose" doc:"Whatever else a till sends, such as its customer, is dropped unread"`
}

func (s *Service) postReceipt(ctx context.Context, in receiptInput) (Outcome, error) {
	return s.Take(ctx, in.Body)
}
