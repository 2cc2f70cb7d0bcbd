paths:
  /api/v1/system:
    get:
      summary: The box's version, disk, clock, archive and scheduled backups
      responses:
        "200":
          description: The box
          content:
            application/json:
              schema:
                type: object
                properties:
                  version: {type: string}
                  platform: {type: string}
                  data_dir: {type: string}
                  config: {type: string, description: "The config file, or empty"}
                  disk: {type: object, properties: {total_bytes: {type: integer}, free_bytes: {type: integer}}}
                  clock: {type: object, properties: {time: {type: string, format: date-time}, synchronized: {type: boolean}, plausible: {type: boolean}}}
                  archive:
                    type: object
                    properties:
                      events: {type: integer}
                      bytes: {type: integer}
                      max_bytes: {type: integer}
                      max_age_s: {type: integer}
                      mode: {type: string, enum: [durable, async]}
                      epoch: {type: string}
                  backups:
                    type: array
                    items: {type: object, properties: {path: {type: string}, bytes: {type: integer}, time: {type: string, format: date-time}}}
  /api/v1/backup:
    get:
      summary: Download a fresh backup, which holds passwords and tokens
      responses:
        "200": {description: The backup, content: {application/vnd.sqlite3: {}}}
        "429": {description: Another download is under way}
        "507": {description: The disk has no room for the copy}
