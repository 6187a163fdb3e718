AWSTemplateFormatVersion: '2010-09-09'
Transform: AWS::Serverless-2016-10-31
Description: flashsale - sells a scarce item to a huge crowd at a set moment

# A secret that is not used is left empty, or is `none` where a prompt insists on an answer. One that
# checks signatures takes the new and the old value, with a comma between, while it is being changed.
Parameters:
  # The login is either the shop's own...
  LoginUrl:
    Type: String
    Description: The shop's page that logs a buyer in and sends them back with a token.
    Default: ''
    AllowedPattern: (https://.+)?
  JwksUrl:
    Type: String
    Description: Where the shop publishes its RS256 or ES256 keys. Give this or JwtSecret.
    Default: ''
    AllowedPattern: (https://.+)?
  JwtSecret:
    Type: String
    Description: The shop's HS256 secret, of at least 32 characters. Give this or JwksUrl.
    NoEcho: true
    Default: ''
    AllowedPattern: '(none|.{32,})?'
  JwtIssuer:
    Type: String
    Description: The iss of the shop's tokens.
    Default: ''
  JwtAudience:
    Type: String
    Description: The aud of the shop's tokens.
    Default: ''
  # ...or an OpenID Connect provider.
  OidcIssuer:
    Type: String
    Description: The provider's issuer, exactly as its tokens have it.
    Default: ''
    AllowedPattern: (https://.+)?
  OidcClientId:
    Type: String
    Description: The id of the stack's client at the provider.
    Default: ''
  OidcClientSecret:
    Type: String
    Description: That client's secret, if it has one.
    NoEcho: true
    Default: ''
  OidcScopes:
    Type: String
    Description: Optional. Scopes to ask for besides openid, phone and email.
    Default: ''
  # The checkout is either the shop's own...
  CheckoutUrl:
    Type: String
    Description: The shop's page that takes the address and the payment.
    Default: ''
    AllowedPattern: (https://.+)?
  CheckoutSecret:
    Type: String
    Description: Signs the order that a buyer carries to the checkout. At least 32 characters.
    NoEcho: true
    Default: ''
    AllowedPattern: '(none|.{32,})?'
  PaymentSecret:
    Type: String
    Description: Signs the shop's payment callbacks. whsec_ and at least 24 random bytes in base64.
    NoEcho: true
    Default: ''
    AllowedPattern: '(none|whsec_[A-Za-z0-9+/]{32,}=*(,whsec_[A-Za-z0-9+/]{32,}=*)?)?'
  # ...or Stripe.
  StripeSecretKey:
    Type: String
    Description: A secret or restricted key of the Stripe account.
    NoEcho: true
    Default: ''
    AllowedPattern: '(none|[rs]k_\w+)?'
  StripeWebhookSecret:
    Type: String
    Description: The signing secret of the endpoint at Stripe, which is made after the first deploy.
    NoEcho: true
    Default: ''
    AllowedPattern: '(none|whsec_.{16,})?'
  StripeShipTo:
    Type: String
    Description: Optional. The countries that you deliver to, such as DE,AT, or none to ask for no address.
    Default: ''
    AllowedPattern: '(none|[A-Z]{2}(,[A-Z]{2})*)?'
  StripeApiUrl:
    Type: String
    Description: Where Stripe's API is.
    Default: https://api.stripe.com
    AllowedPattern: https://.+
  # Telling winners and the shop.
  MailFrom:
    Type: String
    Description: Optional. A sender that SES has verified in this region. With it, buyers get mail.
    Default: ''
    AllowedPattern: (.+@.+)?
  EventsUrl:
    Type: String
    Description: Optional. Where events are posted.
    Default: ''
    AllowedPattern: (https://.+)?
  EventsSecret:
    Type: String
    Description: Signs those events. whsec_ and at least 24 random bytes in base64.
    NoEcho: true
    Default: ''
    AllowedPattern: '(none|whsec_[A-Za-z0-9+/]{32,}=*(,whsec_[A-Za-z0-9+/]{32,}=*)?)?'

  TrustContact:
    Type: String
    Description: Whether the login only ever issues verified phones or addresses, and sends no flag.
    Default: 'false'
    AllowedValues: ['true', 'false']
  ChallengeProvider:
    Type: String
    Description: Whose challenge a sale can ask a first entry to solve.
    Default: none
    AllowedValues: [none, turnstile, hcaptcha, recaptcha]
  ChallengeSiteKey:
    Type: String
    Description: The provider's site key.
    Default: ''
  ChallengeSecret:
    Type: String
    Description: The provider's secret key.
    Default: ''
    NoEcho: true
  ChallengeVerifyUrl:
    Type: String
    Description: Optional. In place of the provider's own siteverify.
    Default: ''
    AllowedPattern: (https://.+)?
  ChallengeScriptUrl:
    Type: String
    Description: Optional. In place of the provider's own script.
    Default: ''
    AllowedPattern: (https://.+)?
  BeaconUrls:
    Type: String
    Description: The drand relays that a draw takes its randomness from, separated by commas, or none.
    Default: https://api.drand.sh,https://api2.drand.sh,https://api3.drand.sh,https://drand.cloudflare.com
    AllowedPattern: none|https://[^,\s]+(,https://[^,\s]+)*
  AlarmEmail:
    Type: String
    Description: Optional. Where alarms are sent.
    Default: ''
  UseCdn:
    Type: String
    Description: Whether CloudFront stands in front. Without it every status poll runs a function.
    Default: 'true'
    AllowedValues: ['true', 'false']
  DomainName:
    Type: String
    Description: Optional. The sale's own host name, which you point at the CdnDomain output.
    Default: ''
  CertificateArn:
    Type: String
    Description: The certificate for DomainName, in us-east-1.
    Default: ''
  WebAclArn:
    Type: String
    Description: Optional. The output of the WAF template.
    Default: ''
  Architecture:
    Type: String
    Default: x86_64
    AllowedValues: [x86_64, arm64]
  # The default rates fit API Gateway's smallest default quota, and entries a new table's 4,000 writes.
  EntriesPerSecond:
    Type: Number
    Description: The gateway's limit on entries.
    Default: 1200
    MinValue: 1
  OrdersPerSecond:
    Type: Number
    Description: The gateway's limit on order attempts. At least twice a sale's orders_per_second.
    Default: 1000
    MinValue: 1
  RequestsPerSecond:
    Type: Number
    Description: The gateway's limit on each other route.
    Default: 2500
    MinValue: 1
  RequestBurst:
    Type: Number
    Description: How many requests each route takes at once beyond its rate.
    Default: 1250
    MinValue: 1
  ReservedConcurrency:
    Type: Number
    Description: Reserves, and caps at, this many instances each for entries and orders. 0 is off.
    Default: 0
    MinValue: 0
  ServingMemory:
    Type: Number
    Description: The megabytes of the function that makes a draw's orders. Up to 1769, more is faster.
    Default: 512
    MinValue: 512
    MaxValue: 1769
  # Only a string can have a pattern, and a value below a new table's own rolls the stack back.
  WarmWriteUnits:
    Type: String
    Description: Warms each table and index to this many writes a second. Billed once, and cannot be lowered. 0 is off.
    Default: 0
    AllowedPattern: 0|[4-9][0-9]{3}|[1-9][0-9]{4,}
    ConstraintDescription: must be 0, or at least the 4000 that a new table takes unwarmed
  KeyGeneration:
    Type: Number
    Description: Raise it by one, between sales, to replace the secrets that the stack makes for itself.
    Default: 0
    MinValue: 0
  LogDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 7, 14, 30, 90, 365]

Rules:
  ShopLoginIsComplete:
    RuleCondition: !Equals [!Ref OidcIssuer, '']
    Assertions:
      - Assert: !And [!Not [!Equals [!Ref LoginUrl, '']], !Not [!Equals [!Ref JwtIssuer, '']], !Not [!Equals [!Ref JwtAudience, '']]]
        AssertDescription: Give LoginUrl, JwtIssuer and JwtAudience, or else OidcIssuer.
      - Assert: !Or [!Not [!Equals [!Ref JwksUrl, '']], !Not [!Contains [['', none], !Ref JwtSecret]]]
        AssertDescription: Give JwksUrl or JwtSecret.
      - Assert: !Or [!Equals [!Ref JwksUrl, ''], !Contains [['', none], !Ref JwtSecret]]
        AssertDescription: Give only one of JwksUrl and JwtSecret. With a JWKS, JwtSecret is none.
  OidcIsComplete:
    RuleCondition: !Not [!Equals [!Ref OidcIssuer, '']]
    Assertions:
      - Assert: !And [!Not [!Equals [!Ref OidcClientId, '']], !Equals [!Ref LoginUrl, '']]
        AssertDescription: OidcIssuer needs OidcClientId, and takes the place of LoginUrl.
  ShopCheckoutIsComplete:
    RuleCondition: !Contains [['', none], !Ref StripeSecretKey]
    Assertions:
      - Assert: !And
          - !Not [!Equals [!Ref CheckoutUrl, '']]
          - !Not [!Contains [['', none], !Ref CheckoutSecret]]
          - !Not [!Contains [['', none], !Ref PaymentSecret]]
        AssertDescription: Give CheckoutUrl, CheckoutSecret and PaymentSecret, or else StripeSecretKey.
  StripeStandsAlone:
    RuleCondition: !Not [!Contains [['', none], !Ref StripeSecretKey]]
    Assertions:
      - Assert: !Equals [!Ref CheckoutUrl, '']
        AssertDescription: StripeSecretKey takes the place of CheckoutUrl.
  WebhookHasSecret:
    RuleCondition: !Not [!Equals [!Ref EventsUrl, '']]
    Assertions:
      - Assert: !Not [!Contains [['', none], !Ref EventsSecret]]
        AssertDescription: EventsUrl needs EventsSecret.
  DomainHasCdnAndCertificate:
    RuleCondition: !Not [!Equals [!Ref DomainName, '']]
    Assertions:
      - Assert: !And [!Equals [!Ref UseCdn, 'true'], !Not [!Equals [!Ref CertificateArn, '']]]
        AssertDescription: DomainName needs UseCdn and CertificateArn.
  ChallengeHasKeys:
    RuleCondition: !Not [!Equals [!Ref ChallengeProvider, none]]
    Assertions:
      - Assert: !And [!Not [!Equals [!Ref ChallengeSiteKey, '']], !Not [!Contains [['', none], !Ref ChallengeSecret]]]
        AssertDescription: ChallengeProvider needs ChallengeSiteKey and ChallengeSecret.
  WafHasCdn:
    RuleCondition: !Not [!Equals [!Ref WebAclArn, '']]
    Assertions:
      - Assert: !Equals [!Ref UseCdn, 'true']
        AssertDescription: WebAclArn needs UseCdn, since an HTTP API takes no WAF.

Conditions:
  HasOidc: !Not [!Equals [!Ref OidcIssuer, '']]
  HasStripe: !Not [!Or [!Equals [!Ref StripeSecretKey, ''], !Equals [!Ref StripeSecretKey, none]]]
  HasStripeEvents: !Not [!Or [!Equals [!Ref StripeWebhookSecret, ''], !Equals [!Ref StripeWebhookSecret, none]]]
  # It can outlast the shop's checkout, for the refunds of payments that the shop took.
  HasCallback: !Not [!Or [!Equals [!Ref PaymentSecret, ''], !Equals [!Ref PaymentSecret, none]]]
  HasMail: !Not [!Equals [!Ref MailFrom, '']]
  HasWebhook: !Not [!Equals [!Ref EventsUrl, '']]
  HasCdn: !Equals [!Ref UseCdn, 'true']
  HasDomain: !Not [!Equals [!Ref DomainName, '']]
  HasWaf: !Not [!Equals [!Ref WebAclArn, '']]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, '']]
  HasReservedConcurrency: !Not [!Equals [!Ref ReservedConcurrency, '0']]
  HasWarmWrites: !Not [!Equals [!Ref WarmWriteUnits, '0']]
  HasLaterSecrets: !Not [!Equals [!Ref KeyGeneration, '0']]

Mappings:
  Managed:
    Policy:
      CachingDisabled: 4135ea2d-6df8-44a3-9df3-4b5a84be39ad
      CachingOptimized: 658327ea-f89d-4fab-a63d-7e88639e58f6
      AllViewerExceptHostHeader: b689b0a8-53d0-40ab-baf2-68738e2966ac

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [!Ref Architecture]
    MemorySize: 512
    Timeout: 6
    LoggingConfig: {LogFormat: JSON, SystemLogLevel: WARN, LogGroup: !Ref Logs}
    Environment:
      Variables:
        FLASHSALE_METRICS_NAMESPACE: !Sub flashsale/${AWS::StackName}

Resources:
  # ---- Data. Both tables outlive the stack: the ledger holds accepted orders not yet written.

  LedgerTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: lane, AttributeType: S}
        - {AttributeName: due, AttributeType: 'N'}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: open
          KeySchema:
            - {AttributeName: lane, KeyType: HASH}
            - {AttributeName: due, KeyType: RANGE}
          Projection: {ProjectionType: ALL}
          WarmThroughput: !If [HasWarmWrites, {WriteUnitsPerSecond: !Ref WarmWriteUnits}, !Ref AWS::NoValue]
      WarmThroughput: !If [HasWarmWrites, {WriteUnitsPerSecond: !Ref WarmWriteUnits}, !Ref AWS::NoValue]
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}

  OrdersTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: lane, AttributeType: S}
        - {AttributeName: due, AttributeType: 'N'}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: open
          KeySchema:
            - {AttributeName: lane, KeyType: HASH}
            - {AttributeName: due, KeyType: RANGE}
          Projection: {ProjectionType: ALL}
          WarmThroughput: !If [HasWarmWrites, {WriteUnitsPerSecond: !Ref WarmWriteUnits}, !Ref AWS::NoValue]
      WarmThroughput: !If [HasWarmWrites, {WriteUnitsPerSecond: !Ref WarmWriteUnits}, !Ref AWS::NoValue]
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      StreamSpecification: {StreamViewType: NEW_AND_OLD_IMAGES}

  OrderQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 60
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 5}

  DeadLetterQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  EventQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  # ---- Functions. The endpoint variables are empty on AWS; `sam local` can set only those declared.

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      # The functions check tokens, tickets and signatures themselves. Saying so here keeps
      # `sam deploy --guided` from asking about each route.
      Auth: {EnableIamAuthorizer: false}
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref RequestsPerSecond
        ThrottlingBurstLimit: !Ref RequestBurst
      RouteSettings:
        POST /api/sales/{sale}/entry:
          ThrottlingRateLimit: !Ref EntriesPerSecond
          ThrottlingBurstLimit: !Ref RequestBurst
        POST /api/sales/{sale}/orders/{item}/{turn}:
          ThrottlingRateLimit: !Ref OrdersPerSecond
          ThrottlingBurstLimit: !Ref RequestBurst

  # What it takes to read a sale, open it when it is due, and renew its snapshot.
  LiveSalePolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: '2012-10-17'
        Statement:
          - Effect: Allow
            Action: [dynamodb:BatchGetItem, dynamodb:PutItem, dynamodb:UpdateItem]
            Resource: !GetAtt LedgerTable.Arn
          - Effect: Allow
            Action: [dynamodb:Query]
            Resource: [!GetAtt LedgerTable.Arn, !Sub '${LedgerTable.Arn}/index/open', !Sub '${OrdersTable.Arn}/index/open']

  SaleApiFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/sale-api
      Environment:
        Variables:
          FLASHSALE_LEDGER_TABLE: !Ref LedgerTable
          FLASHSALE_ORDERS_TABLE: !Ref OrdersTable
          FLASHSALE_DYNAMODB_ENDPOINT: ''
          FLASHSALE_ORIGIN_SECRET: !If [HasCdn, !Sub '{{resolve:secretsmanager:${OriginSecret}}}', '']
      # Anybody can call it, so it may reach no record that holds a contact.
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:BatchGetItem]
              Resource: !GetAtt LedgerTable.Arn
              Condition:
                ForAllValues:StringLike:
                  dynamodb:LeadingKeys:
                    ['*#sale', '*#snapshot', '*#page', '*#page#*', '*#count#*', '*#stock#*', '*#cursor#*', '*#list#*', '*#part#*', '*#line#*']
            - Effect: Allow
              Action: [dynamodb:Query]
              Resource: !GetAtt LedgerTable.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: ['*#late#*', '*#passed']}}
            # It opens a sale that is due, and renews the snapshot.
            - Effect: Allow
              Action: [dynamodb:PutItem]
              Resource: !GetAtt LedgerTable.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: ['*#sale']}}
            - Effect: Allow
              Action: [dynamodb:UpdateItem]
              Resource: !GetAtt LedgerTable.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: ['*#snapshot']}}
            # The indexes hold whole orders, and it needs to know only whether there are any.
            - Effect: Allow
              Action: [dynamodb:Query]
              Resource: [!Sub '${LedgerTable.Arn}/index/open', !Sub '${OrdersTable.Arn}/index/open']
              Condition:
                ForAllValues:StringEquals: {dynamodb:Attributes: [pk, sk, lane, due]}
                StringEquals: {dynamodb:Select: SPECIFIC_ATTRIBUTES}
      Events:
        Time:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: '/api/time'}
        Status:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: '/api/sales/{sale}'}
        Draw:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: '/api/sales/{sale}/draw'}
        DrawPart:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: '/api/sales/{sale}/draw/{number}'}
        PassedOver:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: '/api/sales/{sale}/draw/passed/{number}'}

  StorefrontFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/storefront
      Environment:
        Variables:
          FLASHSALE_LEDGER_TABLE: !Ref LedgerTable
          FLASHSALE_ORDERS_TABLE: !Ref OrdersTable
          FLASHSALE_DYNAMODB_ENDPOINT: ''
          FLASHSALE_ORIGIN_SECRET: !If [HasCdn, !Sub '{{resolve:secretsmanager:${OriginSecret}}}', '']
          FLASHSALE_LOGIN_URL: !If [HasOidc, /api/login, !Ref LoginUrl]
          FLASHSALE_CHALLENGE_PROVIDER: !Ref ChallengeProvider
          FLASHSALE_CHALLENGE_SITE_KEY: !Ref ChallengeSiteKey
          FLASHSALE_CHALLENGE_SCRIPT_URL: !Ref ChallengeScriptUrl
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:BatchGetItem]
              Resource: !GetAtt LedgerTable.Arn
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: ['*#sale', '*#snapshot', '*#page', '*#page#*', '*#list#*', '*#line#*']}}
            - Effect: Allow
              Action: [dynamodb:Query]
              Resource: !Sub '${LedgerTable.Arn}/index/open'
              Condition: {ForAllValues:StringLike: {dynamodb:LeadingKeys: [sales]}}
      Events:
        Listing:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: '/'}
        Page:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: '/s/{sale+}'}
        Asset:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: '/assets/{version}/{name}'}

  EntryApiFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/entry-api
      ReservedConcurrentExecutions: !If [HasReservedConcurrency, !Ref ReservedConcurrency, !Ref AWS::NoValue]
      Environment:
        Variables:
          FLASHSALE_LEDGER_TABLE: !Ref LedgerTable
          FLASHSALE_ORDERS_TABLE: !Ref OrdersTable
          FLASHSALE_DYNAMODB_ENDPOINT: ''
          FLASHSALE_ORIGIN_SECRET: !If [HasCdn, !Sub '{{resolve:secretsmanager:${OriginSecret}}}', '']
          FLASHSALE_STACK_LOGIN: !If [HasOidc, 'true', '']
          FLASHSALE_MAIL_FROM: !Ref MailFrom
          FLASHSALE_JWKS_URL: !Ref JwksUrl
          FLASHSALE_JWT_SECRET: !Ref JwtSecret
          FLASHSALE_JWT_ISSUER: !Ref JwtIssuer
          FLASHSALE_JWT_AUDIENCE: !Ref JwtAudience
          FLASHSALE_TRUST_CONTACT: !Ref TrustContact
          FLASHSALE_CHALLENGE_PROVIDER: !Ref ChallengeProvider
          FLASHSALE_CHALLENGE_SITE_KEY: !Ref ChallengeSiteKey
          FLASHSALE_CHALLENGE_SECRET: !Ref ChallengeSecret
          FLASHSALE_CHALLENGE_VERIFY_URL: !Ref ChallengeVerifyUrl
      Policies:
        - !Ref LiveSalePolicy
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: [!GetAtt LedgerTable.Arn, !GetAtt OrdersTable.Arn]
      Events:
        Enter:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: '/api/sales/{sale}/entry'}
        Show:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: '/api/sales/{sale}/entry'}
        Change:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: PUT, Path: '/api/sales/{sale}/entry'}
        Withdraw:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: DELETE, Path: '/api/sales/{sale}/entry'}
        Turn:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: '/api/sales/{sale}/turn'}

  SubmitOrderFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/submit-order
      ReservedConcurrentExecutions: !If [HasReservedConcurrency, !Ref ReservedConcurrency, !Ref AWS::NoValue]
      Environment:
        Variables:
          FLASHSALE_LEDGER_TABLE: !Ref LedgerTable
          FLASHSALE_ORDERS_TABLE: !Ref OrdersTable
          FLASHSALE_DYNAMODB_ENDPOINT: ''
          FLASHSALE_ORDER_QUEUE_URL: !Ref OrderQueue
          FLASHSALE_SQS_ENDPOINT: ''
          FLASHSALE_ORIGIN_SECRET: !If [HasCdn, !Sub '{{resolve:secretsmanager:${OriginSecret}}}', '']
          FLASHSALE_PUBLIC_URL: !If [HasDomain, !Sub 'https://${DomainName}', '']
          FLASHSALE_CHECKOUT_URL: !If [HasStripe, /api/stripe/checkout, !Ref CheckoutUrl]
          FLASHSALE_CHECKOUT_SECRET: !If [HasStripe, !Sub '{{resolve:secretsmanager:${CheckoutLinkSecret}}}', !Ref CheckoutSecret]
      Policies:
        - !Ref LiveSalePolicy
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: [!GetAtt LedgerTable.Arn, !GetAtt OrdersTable.Arn]
            - Effect: Allow
              Action: [sqs:SendMessage]
              Resource: !GetAtt OrderQueue.Arn
      Events:
        Order:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: '/api/sales/{sale}/orders/{item}/{turn}'}

  OrderApiFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/order-api
      Environment:
        Variables:
          FLASHSALE_LEDGER_TABLE: !Ref LedgerTable
          FLASHSALE_ORDERS_TABLE: !Ref OrdersTable
          FLASHSALE_DYNAMODB_ENDPOINT: ''
          FLASHSALE_ORIGIN_SECRET: !If [HasCdn, !Sub '{{resolve:secretsmanager:${OriginSecret}}}', '']
          FLASHSALE_PUBLIC_URL: !If [HasDomain, !Sub 'https://${DomainName}', '']
          FLASHSALE_CHECKOUT_URL: !If [HasStripe, /api/stripe/checkout, !Ref CheckoutUrl]
          FLASHSALE_CHECKOUT_SECRET: !If [HasStripe, !Sub '{{resolve:secretsmanager:${CheckoutLinkSecret}}}', !Ref CheckoutSecret]
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:UpdateItem]
              Resource: !GetAtt LedgerTable.Arn
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:PutItem]
              Resource: !GetAtt OrdersTable.Arn
      Events:
        Show:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: '/api/sales/{sale}/order'}
        Cancel:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: DELETE, Path: '/api/sales/{sale}/order'}

  RecordPaymentFunction:
    Type: AWS::Serverless::Function
    Condition: HasCallback
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/record-payment
      Environment:
        Variables:
          FLASHSALE_LEDGER_TABLE: !Ref LedgerTable
          FLASHSALE_ORDERS_TABLE: !Ref OrdersTable
          FLASHSALE_DYNAMODB_ENDPOINT: ''
          FLASHSALE_ORIGIN_SECRET: !If [HasCdn, !Sub '{{resolve:secretsmanager:${OriginSecret}}}', '']
          FLASHSALE_PUBLIC_URL: !If [HasDomain, !Sub 'https://${DomainName}', '']
          FLASHSALE_CHECKOUT_URL: !If [HasStripe, /api/stripe/checkout, !Ref CheckoutUrl]
          FLASHSALE_CHECKOUT_SECRET: !If [HasStripe, !Sub '{{resolve:secretsmanager:${CheckoutLinkSecret}}}', !Ref CheckoutSecret]
          FLASHSALE_PAYMENT_SECRET: !Ref PaymentSecret
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:UpdateItem]
              Resource: !GetAtt LedgerTable.Arn
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:PutItem]
              Resource: !GetAtt OrdersTable.Arn
      Events:
        Payment:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: '/api/payments'}

  DrawSaleFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/draw-sale
      Timeout: 600
      # A whole core, for the few seconds in which it reads and sorts every entry.
      MemorySize: 1769
      # The next run does whatever this one missed.
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}
      Environment:
        Variables:
          FLASHSALE_LEDGER_TABLE: !Ref LedgerTable
          FLASHSALE_ORDERS_TABLE: !Ref OrdersTable
          FLASHSALE_DYNAMODB_ENDPOINT: ''
          FLASHSALE_BEACON_URLS: !Ref BeaconUrls
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:BatchGetItem, dynamodb:GetItem, dynamodb:PutItem, dynamodb:Query]
              Resource: !GetAtt LedgerTable.Arn
            - Effect: Allow
              Action: [dynamodb:Query]
              Resource: [!Sub '${LedgerTable.Arn}/index/open', !GetAtt OrdersTable.Arn]
      Events:
        EveryMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}

  ServeLinesFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/serve-lines
      Timeout: 150
      MemorySize: !Ref ServingMemory
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}
      Environment:
        Variables:
          FLASHSALE_LEDGER_TABLE: !Ref LedgerTable
          FLASHSALE_ORDERS_TABLE: !Ref OrdersTable
          FLASHSALE_DYNAMODB_ENDPOINT: ''
          FLASHSALE_ORDER_QUEUE_URL: !Ref OrderQueue
          FLASHSALE_SQS_ENDPOINT: ''
      Policies:
        - !Ref LiveSalePolicy
        - Statement:
            - Effect: Allow
              Action: [dynamodb:DeleteItem, dynamodb:GetItem]
              Resource: !GetAtt LedgerTable.Arn
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: !GetAtt OrdersTable.Arn
            - Effect: Allow
              Action: [sqs:SendMessage]
              Resource: !GetAtt OrderQueue.Arn
      Events:
        EveryMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}

  SweepSalesFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/sweep-sales
      Timeout: 150
      MemorySize: 256
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}
      Environment:
        Variables:
          FLASHSALE_LEDGER_TABLE: !Ref LedgerTable
          FLASHSALE_ORDERS_TABLE: !Ref OrdersTable
          FLASHSALE_DYNAMODB_ENDPOINT: ''
      Policies:
        - !Ref LiveSalePolicy
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: !GetAtt LedgerTable.Arn
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:PutItem, dynamodb:Query]
              Resource: !GetAtt OrdersTable.Arn
      Events:
        EveryMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}

  WriteOrdersFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/write-orders
      Timeout: 10
      Role: !GetAtt WriteOrdersRole.Arn
      Environment:
        Variables:
          FLASHSALE_LEDGER_TABLE: !Ref LedgerTable
          FLASHSALE_ORDERS_TABLE: !Ref OrdersTable
          FLASHSALE_DYNAMODB_ENDPOINT: ''
      Events:
        Orders:
          Type: SQS
          Properties:
            Queue: !GetAtt OrderQueue.Arn
            # No batching window: any would hold a quiet queue for up to 20 s.
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]

  # The role that SAM would make lets a function read every queue or stream in the account.
  WriteOrdersRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: '2012-10-17'
        Statement:
          - {Effect: Allow, Action: 'sts:AssumeRole', Principal: {Service: lambda.amazonaws.com}}
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: '2012-10-17'
            Statement:
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:UpdateItem]
                Resource: !GetAtt LedgerTable.Arn
              - Effect: Allow
                Action: [dynamodb:PutItem]
                Resource: !GetAtt OrdersTable.Arn
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: !GetAtt OrderQueue.Arn
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn

  PublishEventsFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/publish-events
      Timeout: 30
      Role: !GetAtt PublishEventsRole.Arn
      Environment:
        Variables:
          FLASHSALE_EVENT_QUEUE_URL: !Ref EventQueue
          FLASHSALE_WEBHOOK_QUEUE_URL: !If [HasWebhook, !Ref WebhookQueue, '']
          FLASHSALE_URGENT_MAIL_QUEUE_URL: !If [HasMail, !Ref UrgentMailQueue, '']
          FLASHSALE_MAIL_QUEUE_URL: !If [HasMail, !Ref MailQueue, '']
          FLASHSALE_CHECKOUT_QUEUE_URL: !If [HasStripe, !Ref CheckoutQueue, '']
          FLASHSALE_SQS_ENDPOINT: ''
          FLASHSALE_CHECKOUT_URL: !If [HasStripe, /api/stripe/checkout, !Ref CheckoutUrl]
          FLASHSALE_CHECKOUT_SECRET: !If [HasStripe, !Sub '{{resolve:secretsmanager:${CheckoutLinkSecret}}}', !Ref CheckoutSecret]
          FLASHSALE_PUBLIC_URL: !If
            - HasDomain
            - !Sub https://${DomainName}
            - !If [HasCdn, !Sub 'https://${Cdn.DomainName}', !Sub 'https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}']
      Events:
        Changes:
          Type: DynamoDB
          Properties:
            Stream: !GetAtt OrdersTable.StreamArn
            # LATEST can lose records while the mapping is created or updated.
            StartingPosition: TRIM_HORIZON
            BatchSize: 100
            FunctionResponseTypes: [ReportBatchItemFailures]

  PublishEventsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: '2012-10-17'
        Statement:
          - {Effect: Allow, Action: 'sts:AssumeRole', Principal: {Service: lambda.amazonaws.com}}
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: '2012-10-17'
            Statement:
              - Effect: Allow
                Action: [sqs:SendMessage]
                Resource:
                  - !GetAtt EventQueue.Arn
                  - !If [HasWebhook, !GetAtt WebhookQueue.Arn, !Ref AWS::NoValue]
                  - !If [HasMail, !GetAtt UrgentMailQueue.Arn, !Ref AWS::NoValue]
                  - !If [HasMail, !GetAtt MailQueue.Arn, !Ref AWS::NoValue]
                  - !If [HasStripe, !GetAtt CheckoutQueue.Arn, !Ref AWS::NoValue]
              - Effect: Allow
                Action: [dynamodb:DescribeStream, dynamodb:GetRecords, dynamodb:GetShardIterator, dynamodb:ListStreams]
                Resource: !GetAtt OrdersTable.StreamArn
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn

  # ---- Outside services. Each is deployed only if it is used. A queue's readers are capped, so that a
  # service that hangs cannot use up the account's concurrency.

  OidcLoginFunction:
    Type: AWS::Serverless::Function
    Condition: HasOidc
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/oidc-login
      Timeout: 29
      Environment:
        Variables:
          FLASHSALE_LEDGER_TABLE: !Ref LedgerTable
          FLASHSALE_ORDERS_TABLE: !Ref OrdersTable
          FLASHSALE_DYNAMODB_ENDPOINT: ''
          FLASHSALE_ORIGIN_SECRET: !If [HasCdn, !Sub '{{resolve:secretsmanager:${OriginSecret}}}', '']
          FLASHSALE_PUBLIC_URL: !If [HasDomain, !Sub 'https://${DomainName}', '']
          FLASHSALE_OIDC_ISSUER: !Ref OidcIssuer
          FLASHSALE_OIDC_CLIENT_ID: !Ref OidcClientId
          FLASHSALE_OIDC_CLIENT_SECRET: !Ref OidcClientSecret
          FLASHSALE_OIDC_SCOPES: !Ref OidcScopes
          FLASHSALE_MAIL_FROM: !Ref MailFrom
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: !GetAtt LedgerTable.Arn
      Events:
        Begin:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: '/api/login'}
        Callback:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: '/api/login/callback'}

  CheckoutLinkSecret:
    Type: AWS::SecretsManager::Secret
    Condition: HasStripe
    Properties:
      Name: !If [HasLaterSecrets, !Sub '${AWS::StackName}-checkout-link-${KeyGeneration}', !Ref AWS::NoValue]
      Description: Signs the link that takes a buyer to their order's session at Stripe.
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  StripeApiFunction:
    Type: AWS::Serverless::Function
    Condition: HasStripe
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/stripe-api
      Timeout: 28
      Environment:
        Variables:
          FLASHSALE_LEDGER_TABLE: !Ref LedgerTable
          FLASHSALE_ORDERS_TABLE: !Ref OrdersTable
          FLASHSALE_DYNAMODB_ENDPOINT: ''
          FLASHSALE_ORIGIN_SECRET: !If [HasCdn, !Sub '{{resolve:secretsmanager:${OriginSecret}}}', '']
          FLASHSALE_PUBLIC_URL: !If [HasDomain, !Sub 'https://${DomainName}', '']
          FLASHSALE_STRIPE_SECRET_KEY: !Ref StripeSecretKey
          FLASHSALE_STRIPE_API_URL: !Ref StripeApiUrl
          FLASHSALE_STRIPE_WEBHOOK_SECRET: !Ref StripeWebhookSecret
          FLASHSALE_STRIPE_SHIP_TO: !Ref StripeShipTo
          FLASHSALE_CHECKOUT_SECRET: !Sub '{{resolve:secretsmanager:${CheckoutLinkSecret}}}'
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:UpdateItem]
              Resource: !GetAtt LedgerTable.Arn
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:PutItem]
              Resource: !GetAtt OrdersTable.Arn
      Events:
        Checkout:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: '/api/stripe/checkout'}
        Event:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: '/api/stripe'}

  CheckoutQueue:
    Type: AWS::SQS::Queue
    Condition: HasStripe
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 120
      MessageRetentionPeriod: 1209600

  StripeWorkerFunction:
    Type: AWS::Serverless::Function
    Condition: HasStripe
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/stripe-worker
      Timeout: 20
      MemorySize: 256
      Role: !GetAtt StripeWorkerRole.Arn
      Environment:
        Variables:
          FLASHSALE_LEDGER_TABLE: !Ref LedgerTable
          FLASHSALE_ORDERS_TABLE: !Ref OrdersTable
          FLASHSALE_DYNAMODB_ENDPOINT: ''
          FLASHSALE_STRIPE_SECRET_KEY: !Ref StripeSecretKey
          FLASHSALE_STRIPE_API_URL: !Ref StripeApiUrl
          FLASHSALE_CHECKOUT_QUEUE_URL: !Ref CheckoutQueue
          FLASHSALE_SQS_ENDPOINT: ''
      Events:
        # Eight calls at once leave most of Stripe's rate to the buyers who are paying.
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt CheckoutQueue.Arn
            BatchSize: 4
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 2}

  StripeWorkerRole:
    Type: AWS::IAM::Role
    Condition: HasStripe
    Properties:
      AssumeRolePolicyDocument:
        Version: '2012-10-17'
        Statement:
          - {Effect: Allow, Action: 'sts:AssumeRole', Principal: {Service: lambda.amazonaws.com}}
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: '2012-10-17'
            Statement:
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:PutItem]
                Resource: !GetAtt OrdersTable.Arn
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes, sqs:ChangeMessageVisibility]
                Resource: !GetAtt CheckoutQueue.Arn
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn

  # Mail that has not gone within a day is given up.
  UrgentMailQueue:
    Type: AWS::SQS::Queue
    Condition: HasMail
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 60
      MessageRetentionPeriod: 86400

  MailQueue:
    Type: AWS::SQS::Queue
    Condition: HasMail
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 60
      MessageRetentionPeriod: 86400

  SendMailFunction:
    Type: AWS::Serverless::Function
    Condition: HasMail
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/send-mail
      Timeout: 40
      MemorySize: 256
      Role: !GetAtt SendMailRole.Arn
      Environment:
        Variables:
          FLASHSALE_LEDGER_TABLE: !Ref LedgerTable
          FLASHSALE_ORDERS_TABLE: !Ref OrdersTable
          FLASHSALE_DYNAMODB_ENDPOINT: ''
          FLASHSALE_URGENT_MAIL_QUEUE_URL: !Ref UrgentMailQueue
          FLASHSALE_MAIL_QUEUE_URL: !Ref MailQueue
          FLASHSALE_SQS_ENDPOINT: ''
          FLASHSALE_SES_ENDPOINT: ''
          FLASHSALE_MAIL_FROM: !Ref MailFrom
          FLASHSALE_PUBLIC_URL: !If
            - HasDomain
            - !Sub https://${DomainName}
            - !If [HasCdn, !Sub 'https://${Cdn.DomainName}', !Sub 'https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}']
      Events:
        Urgent:
          Type: SQS
          Properties:
            Queue: !GetAtt UrgentMailQueue.Arn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 3}
        Other:
          Type: SQS
          Properties:
            Queue: !GetAtt MailQueue.Arn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 2}

  SendMailRole:
    Type: AWS::IAM::Role
    Condition: HasMail
    Properties:
      AssumeRolePolicyDocument:
        Version: '2012-10-17'
        Statement:
          - {Effect: Allow, Action: 'sts:AssumeRole', Principal: {Service: lambda.amazonaws.com}}
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: '2012-10-17'
            Statement:
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:PutItem]
                Resource: !GetAtt LedgerTable.Arn
              - Effect: Allow
                Action: [dynamodb:GetItem]
                Resource: !GetAtt OrdersTable.Arn
              - Effect: Allow
                Action: [ses:SendEmail]
                Resource:
                  # The sender may be verified as an address or as a domain, and may have a default configuration set.
                  - !Sub arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:identity/*
                  - !Sub arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:configuration-set/*
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes, sqs:ChangeMessageVisibility]
                Resource: [!GetAtt UrgentMailQueue.Arn, !GetAtt MailQueue.Arn]
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn

  WebhookQueue:
    Type: AWS::SQS::Queue
    Condition: HasWebhook
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 50
      MessageRetentionPeriod: 345600
      # The waits double from 5 s up to an hour, so this many tries take just over a day.
      RedrivePolicy: {deadLetterTargetArn: !GetAtt UndeliveredQueue.Arn, maxReceiveCount: 34}

  UndeliveredQueue:
    Type: AWS::SQS::Queue
    Condition: HasWebhook
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  SendWebhooksFunction:
    Type: AWS::Serverless::Function
    Condition: HasWebhook
    Metadata: {BuildMethod: rust-cargolambda}
    Properties:
      CodeUri: functions/send-webhooks
      Timeout: 20
      MemorySize: 256
      Role: !GetAtt SendWebhooksRole.Arn
      Environment:
        Variables:
          FLASHSALE_WEBHOOK_QUEUE_URL: !Ref WebhookQueue
          FLASHSALE_SQS_ENDPOINT: ''
          FLASHSALE_EVENTS_URL: !Ref EventsUrl
          FLASHSALE_EVENTS_SECRET: !Ref EventsSecret
      Events:
        Events:
          Type: SQS
          Properties:
            Queue: !GetAtt WebhookQueue.Arn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 10}

  SendWebhooksRole:
    Type: AWS::IAM::Role
    Condition: HasWebhook
    Properties:
      AssumeRolePolicyDocument:
        Version: '2012-10-17'
        Statement:
          - {Effect: Allow, Action: 'sts:AssumeRole', Principal: {Service: lambda.amazonaws.com}}
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: '2012-10-17'
            Statement:
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes, sqs:ChangeMessageVisibility]
                Resource: !GetAtt WebhookQueue.Arn
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn

  # ---- Rights for people. Attach one of these to the role or group that runs `flashsale`.

  ReaderPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Looks up, exports, audits and reports on this stack's sales, and writes nothing.
      PolicyDocument:
        Version: '2012-10-17'
        Statement:
          - Effect: Allow
            Action: [cloudformation:DescribeStacks]
            Resource: !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/${AWS::StackName}/*
          - Effect: Allow
            Action: [sqs:GetQueueAttributes]
            Resource: !GetAtt OrderQueue.Arn
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:Query]
            Resource: !GetAtt LedgerTable.Arn
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:Query]
            Resource: !GetAtt OrdersTable.Arn
          - Effect: Allow
            Action: [dynamodb:Query]
            Resource: !Sub '${LedgerTable.Arn}/index/open'

  OperatorPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Reads this stack's sales, and also applies, controls and purges them.
      PolicyDocument:
        Version: '2012-10-17'
        Statement:
          - Effect: Allow
            Action: [cloudformation:DescribeStacks]
            Resource: !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/${AWS::StackName}/*
          - Effect: Allow
            Action: [sqs:GetQueueAttributes]
            Resource: !GetAtt OrderQueue.Arn
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:UpdateItem, dynamodb:DeleteItem]
            Resource: !GetAtt LedgerTable.Arn
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:PutItem]
            Resource: !GetAtt OrdersTable.Arn
          - Effect: Allow
            Action: [dynamodb:Query]
            Resource: [!Sub '${LedgerTable.Arn}/index/open', !Sub '${OrdersTable.Arn}/index/open']
          - !If
            - HasWebhook
            - Effect: Allow
              Action: [sqs:ReceiveMessage, sqs:ChangeMessageVisibility, sqs:DeleteMessage]
              Resource: !GetAtt UndeliveredQueue.Arn
            - !Ref AWS::NoValue
          - !If
            - HasWebhook
            - Effect: Allow
              Action: [sqs:SendMessage]
              Resource: !GetAtt WebhookQueue.Arn
            - !Ref AWS::NoValue

  DoctorPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: What `flashsale doctor` reads of the stack and the account, besides what a reader may.
      PolicyDocument:
        Version: '2012-10-17'
        Statement:
          - Effect: Allow
            Action: [cloudformation:ListStackResources]
            Resource: !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/${AWS::StackName}/*
          - Effect: Allow
            Action: [apigateway:GET]
            Resource: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}::/account
          - Effect: Allow
            Action: [sns:ListSubscriptionsByTopic]
            Resource: !Ref AlarmTopic
          # These concern the whole account, or things that SAM names.
          - Effect: Allow
            Action:
              - cloudwatch:DescribeAlarms
              - dynamodb:DescribeLimits
              - events:DescribeRule
              - lambda:GetAccountSettings
              - lambda:GetEventSourceMapping
              - ses:GetAccount
              - ses:GetEmailIdentity
            Resource: '*'

  # ---- CDN

  OriginSecret:
    Type: AWS::SecretsManager::Secret
    Condition: HasCdn
    Properties:
      # A new name makes a new secret. A new value alone would reach nothing that refers to it.
      Name: !If [HasLaterSecrets, !Sub '${AWS::StackName}-origin-${KeyGeneration}', !Ref AWS::NoValue]
      Description: Tells the functions that a request, and the address in it, came through the CDN.
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  EdgeFunction:
    Type: AWS::CloudFront::Function
    Condition: HasCdn
    Properties:
      Name: !Sub
        - flashsale-${Id}
        - Id: !Select [2, !Split [/, !Ref AWS::StackId]]
      AutoPublish: true
      FunctionConfig:
        Comment: Answers the time, and tells the origin which host the buyer sees.
        Runtime: cloudfront-js-2.0
      FunctionCode: |
        function handler(event) {
          const request = event.request;
          if (request.uri === '/api/time') {
            return {
              statusCode: 200,
              headers: {
                'content-type': { value: 'application/json' },
                'cache-control': { value: 'no-store' },
              },
              body: JSON.stringify({ now_ms: Date.now() }),
            };
          }
          request.headers['x-flashsale-host'] = { value: request.headers.host.value };
          return request;
        }

  # A minimum TTL above 0, with no cookie or header in the key, makes requests collapse into one.
  StatusCachePolicy:
    Type: AWS::CloudFront::CachePolicy
    Condition: HasCdn
    Properties:
      CachePolicyConfig:
        Name: !Sub ${AWS::StackName}-${AWS::Region}-status
        MinTTL: 1
        DefaultTTL: 1
        MaxTTL: 1
        ParametersInCacheKeyAndForwardedToOrigin:
          EnableAcceptEncodingBrotli: true
          EnableAcceptEncodingGzip: true
          CookiesConfig: {CookieBehavior: none}
          HeadersConfig: {HeaderBehavior: none}
          QueryStringsConfig: {QueryStringBehavior: none}

  # The same, except that the origin can have a part of the list kept for good.
  DrawCachePolicy:
    Type: AWS::CloudFront::CachePolicy
    Condition: HasCdn
    Properties:
      CachePolicyConfig:
        Name: !Sub ${AWS::StackName}-${AWS::Region}-draw
        MinTTL: 1
        DefaultTTL: 1
        MaxTTL: 31536000
        ParametersInCacheKeyAndForwardedToOrigin:
          EnableAcceptEncodingBrotli: true
          EnableAcceptEncodingGzip: true
          CookiesConfig: {CookieBehavior: none}
          HeadersConfig: {HeaderBehavior: none}
          QueryStringsConfig: {QueryStringBehavior: none}

  PageCachePolicy:
    Type: AWS::CloudFront::CachePolicy
    Condition: HasCdn
    Properties:
      CachePolicyConfig:
        Name: !Sub ${AWS::StackName}-${AWS::Region}-page
        MinTTL: 1
        DefaultTTL: 10
        MaxTTL: 10
        ParametersInCacheKeyAndForwardedToOrigin:
          EnableAcceptEncodingBrotli: true
          EnableAcceptEncodingGzip: true
          CookiesConfig: {CookieBehavior: none}
          HeadersConfig: {HeaderBehavior: none}
          QueryStringsConfig: {QueryStringBehavior: none}

  Cdn:
    Type: AWS::CloudFront::Distribution
    Condition: HasCdn
    # The linter takes CertificateArn's empty default for an ARN; a rule keeps that from being used.
    Metadata: {cfn-lint: {config: {ignore_checks: [W1030]}}}
    Properties:
      DistributionConfig:
        Enabled: true
        Comment: !Ref AWS::StackName
        HttpVersion: http2and3
        IPV6Enabled: true
        Aliases: !If [HasDomain, [!Ref DomainName], !Ref AWS::NoValue]
        ViewerCertificate: !If
          - HasDomain
          - {AcmCertificateArn: !Ref CertificateArn, SslSupportMethod: sni-only, MinimumProtocolVersion: TLSv1.2_2021}
          - {CloudFrontDefaultCertificate: true}
        WebACLId: !If [HasWaf, !Ref WebAclArn, !Ref AWS::NoValue]
        Origins:
          - Id: api
            DomainName: !Sub ${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
            CustomOriginConfig: {OriginProtocolPolicy: https-only, OriginSSLProtocols: [TLSv1.2]}
            OriginCustomHeaders:
              - HeaderName: x-flashsale-origin
                HeaderValue: !Sub '{{resolve:secretsmanager:${OriginSecret}}}'
        CacheBehaviors:
          # The first match wins, and * matches a slash too. So order URLs, whose item may be called
          # draw, come before the draw's documents, and a buyer's other routes before the status.
          - PathPattern: /api/sales/*/orders/*
            TargetOriginId: api
            ViewerProtocolPolicy: https-only
            CachePolicyId: !FindInMap [Managed, Policy, CachingDisabled]
            OriginRequestPolicyId: !FindInMap [Managed, Policy, AllViewerExceptHostHeader]
            AllowedMethods: [GET, HEAD, OPTIONS, PUT, PATCH, POST, DELETE]
            FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt EdgeFunction.FunctionARN}]
          - PathPattern: /api/sales/*/draw*
            TargetOriginId: api
            ViewerProtocolPolicy: https-only
            CachePolicyId: !Ref DrawCachePolicy
            Compress: true
          - PathPattern: /api/sales/*/*
            TargetOriginId: api
            ViewerProtocolPolicy: https-only
            CachePolicyId: !FindInMap [Managed, Policy, CachingDisabled]
            OriginRequestPolicyId: !FindInMap [Managed, Policy, AllViewerExceptHostHeader]
            AllowedMethods: [GET, HEAD, OPTIONS, PUT, PATCH, POST, DELETE]
            FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt EdgeFunction.FunctionARN}]
          - PathPattern: /api/sales/*
            TargetOriginId: api
            ViewerProtocolPolicy: https-only
            CachePolicyId: !Ref StatusCachePolicy
            Compress: true
          - PathPattern: /api/*
            TargetOriginId: api
            ViewerProtocolPolicy: https-only
            CachePolicyId: !FindInMap [Managed, Policy, CachingDisabled]
            OriginRequestPolicyId: !FindInMap [Managed, Policy, AllViewerExceptHostHeader]
            AllowedMethods: [GET, HEAD, OPTIONS, PUT, PATCH, POST, DELETE]
            FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt EdgeFunction.FunctionARN}]
          - PathPattern: /assets/*
            TargetOriginId: api
            ViewerProtocolPolicy: redirect-to-https
            CachePolicyId: !FindInMap [Managed, Policy, CachingOptimized]
            Compress: true
        DefaultCacheBehavior:
          TargetOriginId: api
          ViewerProtocolPolicy: redirect-to-https
          CachePolicyId: !Ref PageCachePolicy
          Compress: true
        # The default is 10 s, during which an expired status would be served too.
        CustomErrorResponses:
          - {ErrorCode: 400, ErrorCachingMinTTL: 0}
          - {ErrorCode: 403, ErrorCachingMinTTL: 0}
          - {ErrorCode: 404, ErrorCachingMinTTL: 0}
          - {ErrorCode: 405, ErrorCachingMinTTL: 0}
          - {ErrorCode: 414, ErrorCachingMinTTL: 0}
          - {ErrorCode: 500, ErrorCachingMinTTL: 1}
          - {ErrorCode: 501, ErrorCachingMinTTL: 1}
          - {ErrorCode: 502, ErrorCachingMinTTL: 1}
          - {ErrorCode: 503, ErrorCachingMinTTL: 1}
          - {ErrorCode: 504, ErrorCachingMinTTL: 1}

  # ---- Watching

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  AlarmTopic:
    Type: AWS::SNS::Topic
    Properties:
      Subscription: !If [HasAlarmEmail, [{Protocol: email, Endpoint: !Ref AlarmEmail}], !Ref AWS::NoValue]

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A message could not be written as an order.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetterQueue.QueueName}]
      Statistic: Maximum
      Period: 60

  QueueAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Orders wait more than a minute in the queue.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 60
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt OrderQueue.QueueName}]
      Statistic: Maximum
      Period: 60

  EventsLateAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Events are more than five minutes behind. The stream keeps them for 24 hours.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 300000
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Namespace: AWS/Lambda
      MetricName: IteratorAge
      Dimensions: [{Name: FunctionName, Value: !Ref PublishEventsFunction}]
      Statistic: Maximum
      Period: 60

  ReclaimingStalledAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: No run of sweep-sales has finished its work for ten minutes.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      EvaluationPeriods: 10
      TreatMissingData: breaching
      Namespace: !Sub flashsale/${AWS::StackName}
      MetricName: CleanRuns
      Statistic: Sum
      Period: 60

  DrawingStalledAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: No run of draw-sale has finished its work for ten minutes.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      EvaluationPeriods: 10
      TreatMissingData: breaching
      Namespace: !Sub flashsale/${AWS::StackName}
      MetricName: CleanDrawingRuns
      Statistic: Sum
      Period: 60

  ServingStalledAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: No run of serve-lines has finished its work for ten minutes.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      EvaluationPeriods: 10
      TreatMissingData: breaching
      Namespace: !Sub flashsale/${AWS::StackName}
      MetricName: CleanServingRuns
      Statistic: Sum
      Period: 60

  BeaconOverdueAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A draw is waiting, since no relay gives the beacon's round.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Namespace: !Sub flashsale/${AWS::StackName}
      MetricName: BeaconOverdue
      Statistic: Sum
      Period: 60

  ChallengeUnavailableAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Entries are being turned away, since their challenges cannot be checked.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Namespace: !Sub flashsale/${AWS::StackName}
      MetricName: ChallengeUnavailable
      Statistic: Sum
      Period: 60

  RefundsDueAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A refund has been due for over a day.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Namespace: !Sub flashsale/${AWS::StackName}
      MetricName: RefundsOverdue
      Statistic: Sum
      Period: 300

  ProviderBusyAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Buyers are kept waiting by the login's provider or by Stripe.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 100
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Namespace: !Sub flashsale/${AWS::StackName}
      MetricName: ProviderBusy
      Statistic: Sum
      Period: 60

  MailLateAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasMail
    Properties:
      AlarmDescription: A winner's mail has waited more than five minutes.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 300
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt UrgentMailQueue.QueueName}]
      Statistic: Maximum
      Period: 60

  WebhooksLateAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasWebhook
    Properties:
      AlarmDescription: The shop's endpoint has not taken an event for a quarter of an hour.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 900
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt WebhookQueue.QueueName}]
      Statistic: Maximum
      Period: 60

  UndeliveredAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasWebhook
    Properties:
      AlarmDescription: The shop's endpoint did not take an event within a day.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt UndeliveredQueue.QueueName}]
      Statistic: Maximum
      Period: 60

  FaultsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A function met a failure that is not mere overload. See the log.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Namespace: !Sub flashsale/${AWS::StackName}
      MetricName: Faults
      Statistic: Sum
      Period: 60

  # An alarm sums at most ten metrics, so the functions are watched in two groups.
  FunctionErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A function behind the gateway crashed, timed out or could not start.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Metrics:
        - {Id: all, Expression: SUM(METRICS())}
        - Id: f0
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref SaleApiFunction}]}}
        - Id: f1
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref StorefrontFunction}]}}
        - Id: f2
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref EntryApiFunction}]}}
        - Id: f3
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref SubmitOrderFunction}]}}
        - Id: f4
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref OrderApiFunction}]}}
        - !If
          - HasCallback
          - Id: f5
            ReturnData: false
            MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref RecordPaymentFunction}]}}
          - !Ref AWS::NoValue
        - !If
          - HasOidc
          - Id: f6
            ReturnData: false
            MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref OidcLoginFunction}]}}
          - !Ref AWS::NoValue
        - !If
          - HasStripe
          - Id: f7
            ReturnData: false
            MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref StripeApiFunction}]}}
          - !Ref AWS::NoValue

  WorkerErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A background function crashed, timed out or could not start.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Metrics:
        - {Id: all, Expression: SUM(METRICS())}
        - Id: f0
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref DrawSaleFunction}]}}
        - Id: f1
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref ServeLinesFunction}]}}
        - Id: f2
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref WriteOrdersFunction}]}}
        - Id: f3
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref SweepSalesFunction}]}}
        - Id: f4
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref PublishEventsFunction}]}}
        - !If
          - HasStripe
          - Id: f5
            ReturnData: false
            MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref StripeWorkerFunction}]}}
          - !Ref AWS::NoValue
        - !If
          - HasMail
          - Id: f6
            ReturnData: false
            MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref SendMailFunction}]}}
          - !Ref AWS::NoValue
        - !If
          - HasWebhook
          - Id: f7
            ReturnData: false
            MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref SendWebhooksFunction}]}}
          - !Ref AWS::NoValue

  FunctionThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Lambda has no concurrency left for a function behind the gateway.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Metrics:
        - {Id: all, Expression: SUM(METRICS())}
        - Id: f0
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref SaleApiFunction}]}}
        - Id: f1
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref StorefrontFunction}]}}
        - Id: f2
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref EntryApiFunction}]}}
        - Id: f3
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref SubmitOrderFunction}]}}
        - Id: f4
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref OrderApiFunction}]}}
        - !If
          - HasCallback
          - Id: f5
            ReturnData: false
            MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref RecordPaymentFunction}]}}
          - !Ref AWS::NoValue
        - !If
          - HasOidc
          - Id: f6
            ReturnData: false
            MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref OidcLoginFunction}]}}
          - !Ref AWS::NoValue
        - !If
          - HasStripe
          - Id: f7
            ReturnData: false
            MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref StripeApiFunction}]}}
          - !Ref AWS::NoValue

  WorkerThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Lambda has no concurrency left for a background function.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Metrics:
        - {Id: all, Expression: SUM(METRICS())}
        - Id: f0
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref DrawSaleFunction}]}}
        - Id: f1
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref ServeLinesFunction}]}}
        - Id: f2
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref WriteOrdersFunction}]}}
        - Id: f3
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref SweepSalesFunction}]}}
        - Id: f4
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref PublishEventsFunction}]}}
        - !If
          - HasStripe
          - Id: f5
            ReturnData: false
            MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref StripeWorkerFunction}]}}
          - !Ref AWS::NoValue
        - !If
          - HasMail
          - Id: f6
            ReturnData: false
            MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref SendMailFunction}]}}
          - !Ref AWS::NoValue
        - !If
          - HasWebhook
          - Id: f7
            ReturnData: false
            MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref SendWebhooksFunction}]}}
          - !Ref AWS::NoValue

  TableThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: DynamoDB is throttling.
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Metrics:
        - {Id: all, Expression: SUM(METRICS())}
        - Id: t0
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/DynamoDB, MetricName: ReadThrottleEvents, Dimensions: [{Name: TableName, Value: !Ref LedgerTable}]}}
        - Id: t1
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/DynamoDB, MetricName: WriteThrottleEvents, Dimensions: [{Name: TableName, Value: !Ref LedgerTable}]}}
        - Id: t2
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/DynamoDB, MetricName: WriteThrottleEvents, Dimensions: [{Name: TableName, Value: !Ref LedgerTable}, {Name: GlobalSecondaryIndexName, Value: open}]}}
        - Id: t3
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/DynamoDB, MetricName: ReadThrottleEvents, Dimensions: [{Name: TableName, Value: !Ref OrdersTable}]}}
        - Id: t4
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/DynamoDB, MetricName: WriteThrottleEvents, Dimensions: [{Name: TableName, Value: !Ref OrdersTable}]}}
        - Id: t5
          ReturnData: false
          MetricStat: {Period: 60, Stat: Sum, Metric: {Namespace: AWS/DynamoDB, MetricName: WriteThrottleEvents, Dimensions: [{Name: TableName, Value: !Ref OrdersTable}, {Name: GlobalSecondaryIndexName, Value: open}]}}

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardName: !Sub ${AWS::StackName}-${AWS::Region}
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "The funnel", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
             ["AWS/ApiGateway", "Count", "ApiId", "${Api}", {"label": "Requests at the origin"}],
             ["flashsale/${AWS::StackName}", "Entries"],
             ["flashsale/${AWS::StackName}", "Turns"],
             ["flashsale/${AWS::StackName}", "OrderAttempts"],
             ["flashsale/${AWS::StackName}", "OrdersAccepted"]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Orders", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
             ["flashsale/${AWS::StackName}", "OrdersPlaced"],
             ["flashsale/${AWS::StackName}", "OrdersPaid"],
             ["flashsale/${AWS::StackName}", "OrdersExpired"],
             ["flashsale/${AWS::StackName}", "OrdersCancelled"],
             ["flashsale/${AWS::StackName}", "OrdersRescued"],
             ["flashsale/${AWS::StackName}", "RefundsDue"],
             ["flashsale/${AWS::StackName}", "RefundsMade"],
             ["flashsale/${AWS::StackName}", "MailsSent"],
             ["flashsale/${AWS::StackName}", "WebhooksSent"]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Turned away", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
             ["flashsale/${AWS::StackName}", "RateLimited"],
             ["flashsale/${AWS::StackName}", "Shed"],
             ["flashsale/${AWS::StackName}", "ProviderBusy"],
             ["flashsale/${AWS::StackName}", "Faults"],
             ["AWS/ApiGateway", "5xx", "ApiId", "${Api}"]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Latency, p99 (ms)", "region": "${AWS::Region}", "stat": "p99", "period": 60, "metrics": [
             ["AWS/ApiGateway", "Latency", "ApiId", "${Api}"]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Write units", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
             ["AWS/DynamoDB", "ConsumedWriteCapacityUnits", "TableName", "${LedgerTable}"],
             ["AWS/DynamoDB", "ConsumedWriteCapacityUnits", "TableName", "${OrdersTable}"]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Age of the oldest message (s)", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
             ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${OrderQueue.QueueName}"],
             ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${EventQueue.QueueName}"]]}}
        ]}

Outputs:
  Url:
    Description: Where buyers go, at /s/SALE, and where the shop posts payments, at /api/payments.
    Value: !If
      - HasDomain
      - !Sub https://${DomainName}
      - !If [HasCdn, !Sub 'https://${Cdn.DomainName}', !Sub 'https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}']
  Version:
    Description: The release, which `flashsale doctor` compares with its own.
    Value: 0.1.0
  LedgerTable:
    Value: !Ref LedgerTable
  OrdersTable:
    Value: !Ref OrdersTable
  OrderQueueUrl:
    Value: !Ref OrderQueue
  EventQueueUrl:
    Description: The shop reads its events here.
    Value: !Ref EventQueue
  BeaconUrls:
    Description: Tells `flashsale sale apply` whether a new sale's draw can use the beacon.
    Value: !Ref BeaconUrls
  ChallengeProvider:
    Description: Tells it whether a sale can ask for a challenge.
    Value: !Ref ChallengeProvider
  MailFrom:
    Condition: HasMail
    Description: Tells it that winners get mail.
    Value: !Ref MailFrom
  StripeApiUrl:
    Condition: HasStripe
    Description: Tells the command that buyers pay at Stripe.
    Value: !Ref StripeApiUrl
  TakesStripeEvents:
    Condition: HasStripeEvents
    Description: Until the stack can check Stripe's events, it sends nobody there.
    Value: 'true'
  WebhookQueueUrl:
    Condition: HasWebhook
    Value: !Ref WebhookQueue
  UndeliveredQueueUrl:
    Condition: HasWebhook
    Description: What `flashsale events` lists and resends.
    Value: !Ref UndeliveredQueue
  ReaderPolicyArn:
    Description: The rights of support staff, who look up and export.
    Value: !Ref ReaderPolicy
  OperatorPolicyArn:
    Description: The rights of whoever runs a sale.
    Value: !Ref OperatorPolicy
  DoctorPolicyArn:
    Description: The further rights that `flashsale doctor` needs.
    Value: !Ref DoctorPolicy
  CdnDomain:
    Condition: HasDomain
    Description: Point DomainName here, with a CNAME or an alias record.
    Value: !GetAtt Cdn.DomainName
