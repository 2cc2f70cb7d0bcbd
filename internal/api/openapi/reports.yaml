paths:
  /api/v1/reports:
    get:
      summary: Every report for a period, in the store's time zone
      parameters:
        - {$ref: "#/components/parameters/ReportFrom"}
        - {$ref: "#/components/parameters/ReportTo"}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 20000, default: 20}, description: Rows in each ranked list}
      responses:
        "200": {description: The reports, content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}}
  /api/v1/reports/{table}.csv:
    get:
      summary: One report as CSV that is safe to open in a spreadsheet
      parameters:
        - {name: table, in: path, required: true, schema: {enum: [days, hours, hold_times, products, shelves, seldom_bought, out_of_stock, compared]}}
        - {$ref: "#/components/parameters/ReportFrom"}
        - {$ref: "#/components/parameters/ReportTo"}
      responses:
        "200": {description: UTF-8 with a byte order mark, content: {text/csv: {schema: {type: string}}}}
        "503": {description: Events are still being counted}
  /api/v1/history:
    get:
      summary: The events of one item or one product, newest first
      parameters:
        - {name: tag, in: query, schema: {type: string}}
        - {name: product, in: query, schema: {type: string}, description: "A product's key. Give either this or tag"}
        - {name: before, in: query, schema: {type: string}, description: "An event's id"}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
      responses:
        "200":
          description: A page of the history
          content:
            application/json:
              schema:
                type: object
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/Event"}}
                  behind: {type: integer, description: How many of the log's latest events are not indexed yet}
        "410": {description: before is no longer kept}
components:
  parameters:
    ReportFrom: {name: from, in: query, schema: {type: string, format: date}, description: The first day. By default six days before the last}
    ReportTo: {name: to, in: query, schema: {type: string, format: date}, description: The last day. By default today}
  schemas:
    ReportFigures:
      type: object
      properties:
        picked_up: {type: integer}
        holds: {type: integer, description: Pick-ups that ended on a shelf}
        held_ms: {type: integer, description: The total length of the holds}
        sold: {type: integer}
        returned: {type: integer}
    ReportProducts:
      type: array
      items:
        allOf:
          - {$ref: "#/components/schemas/ReportFigures"}
          - properties: {product: {$ref: "#/components/schemas/EventProduct"}, out_of_stock_ms: {type: integer}, out_now: {type: boolean}}
    Report:
      type: object
      properties:
        from: {type: string, format: date}
        to: {type: string, format: date}
        today: {type: string, format: date}
        time_zone: {type: string, description: "An IANA name, or Local for the box's own zone"}
        behind: {type: integer, description: Events that are not counted yet}
        total: {$ref: "#/components/schemas/ReportFigures"}
        days: {type: array, items: {allOf: [{$ref: "#/components/schemas/ReportFigures"}, {properties: {day: {type: string, format: date}}}]}}
        hours: {type: array, items: {allOf: [{$ref: "#/components/schemas/ReportFigures"}, {properties: {hour: {type: integer}}}]}}
        shelves: {type: array, items: {allOf: [{$ref: "#/components/schemas/ReportFigures"}, {properties: {shelf: {type: string}, name: {type: string}}}]}}
        hold_times: {type: array, items: {type: object, properties: {from_s: {type: integer}, to_s: {type: integer}, holds: {type: integer}}}}
        products: {$ref: "#/components/schemas/ReportProducts"}
        seldom_bought: {$ref: "#/components/schemas/ReportProducts"}
        out_of_stock: {$ref: "#/components/schemas/ReportProducts"}
        compared:
          type: array
          items:
            type: object
            properties:
              a: {$ref: "#/components/schemas/EventProduct"}
              b: {$ref: "#/components/schemas/EventProduct"}
              visits: {type: integer}
              a_wins: {type: integer}
              b_wins: {type: integer}
