<?xml version="1.0"?>
<Trials>
  <Onetrial Metric='time'>
    <ComputationModel>
      <node level="Top" statis_info="sum">2</node>
      <context level="Secondary" statis_info="contextPnode">1</context>
      <thread level="Lowest" statis_info="threadPcontext">1</thread>
    </ComputationModel>
    <Env><AppID>1</AppID><ExpID>2</ExpID></Env>
    <FunAmt>3</FunAmt>
    <UserEventAmt>1</UserEventAmt>
    <Pprof>
      <nodeID>0</nodeID><contextID>0</contextID><threadID>0</threadID>
      <instrumentedobj>
        <funname>main  </funname><funID>0</funID>
        <inclperc>100.0</inclperc><inclutime>1000.0</inclutime><exclperc>10.0</exclperc><exclutime>100.0</exclutime>
        <call>1.0</call><subrs>2.0</subrs><inclutimePcall>1000.0</inclutimePcall>
      </instrumentedobj>
      <instrumentedobj>
        <funname>fit  </funname><funID>1</funID>
        <inclperc>90.0</inclperc><inclutime>900.0</inclutime><exclperc>60.0</exclperc><exclutime>600.0</exclutime>
        <call>2.0</call><subrs>2.0</subrs><inclutimePcall>450.0</inclutimePcall>
      </instrumentedobj>
      <instrumentedobj>
        <funname>solve  </funname><funID>2</funID>
        <inclperc>30.0</inclperc><inclutime>300.0</inclutime><exclperc>30.0</exclperc><exclutime>300.0</exclutime>
        <call>2.0</call><subrs>0.0</subrs><inclutimePcall>150.0</inclutimePcall>
      </instrumentedobj>
      <userevent>
        <uename>Message size</uename><ueID>0</ueID><numofsamples>2</numofsamples>
        <maxvalue>30.0</maxvalue><minvalue>10.0</minvalue><meanvalue>20.0</meanvalue>
      </userevent>
      <nodeID>1</nodeID><contextID>0</contextID><threadID>0</threadID>
      <instrumentedobj>
        <funname>main  </funname><funID>0</funID>
        <inclperc>100.0</inclperc><inclutime>2000.0</inclutime><exclperc>10.0</exclperc><exclutime>200.0</exclutime>
        <call>1.0</call><subrs>2.0</subrs><inclutimePcall>2000.0</inclutimePcall>
      </instrumentedobj>
      <instrumentedobj>
        <funname>fit  </funname><funID>1</funID>
        <inclperc>90.0</inclperc><inclutime>1800.0</inclutime><exclperc>60.0</exclperc><exclutime>1200.0</exclutime>
        <call>2.0</call><subrs>2.0</subrs><inclutimePcall>900.0</inclutimePcall>
      </instrumentedobj>
      <instrumentedobj>
        <funname>solve  </funname><funID>2</funID>
        <inclperc>30.0</inclperc><inclutime>600.0</inclutime><exclperc>30.0</exclperc><exclutime>600.0</exclutime>
        <call>2.0</call><subrs>0.0</subrs><inclutimePcall>300.0</inclutimePcall>
      </instrumentedobj>
      <userevent>
        <uename>Message size</uename><ueID>0</ueID><numofsamples>6</numofsamples>
        <maxvalue>60.0</maxvalue><minvalue>60.0</minvalue><meanvalue>60.0</meanvalue>
      </userevent>
    </Pprof>
    <totalfunsummary>
      <totalfunction>
        <funname>main  </funname><funID>0</funID>
        <inclperc>100.0</inclperc><inclutime>3000.0</inclutime><exclperc>10.0</exclperc><exclutime>300.0</exclutime>
        <call>2.0</call><subrs>4.0</subrs><inclutimePcall>1500.0</inclutimePcall>
      </totalfunction>
      <totalfunction>
        <funname>fit  </funname><funID>1</funID>
        <inclperc>90.0</inclperc><inclutime>2700.0</inclutime><exclperc>60.0</exclperc><exclutime>1800.0</exclutime>
        <call>4.0</call><subrs>4.0</subrs><inclutimePcall>675.0</inclutimePcall>
      </totalfunction>
      <totalfunction>
        <funname>solve  </funname><funID>2</funID>
        <inclperc>30.0</inclperc><inclutime>900.0</inclutime><exclperc>30.0</exclperc><exclutime>900.0</exclutime>
        <call>4.0</call><subrs>0.0</subrs><inclutimePcall>225.0</inclutimePcall>
      </totalfunction>
    </totalfunsummary>
    <meanfunsummary>
      <meanfunction>
        <funname>main  </funname><funID>0</funID>
        <inclperc>100.0</inclperc><inclutime>1500.0</inclutime><exclperc>10.0</exclperc><exclutime>150.0</exclutime>
        <call>1.0</call><subrs>2.0</subrs><inclutimePcall>1500.0</inclutimePcall>
      </meanfunction>
      <meanfunction>
        <funname>fit  </funname><funID>1</funID>
        <inclperc>90.0</inclperc><inclutime>1350.0</inclutime><exclperc>60.0</exclperc><exclutime>900.0</exclutime>
        <call>2.0</call><subrs>2.0</subrs><inclutimePcall>675.0</inclutimePcall>
      </meanfunction>
      <meanfunction>
        <funname>solve  </funname><funID>2</funID>
        <inclperc>30.0</inclperc><inclutime>450.0</inclutime><exclperc>30.0</exclperc><exclutime>450.0</exclutime>
        <call>2.0</call><subrs>0.0</subrs><inclutimePcall>225.0</inclutimePcall>
      </meanfunction>
    </meanfunsummary>
  </Onetrial>
</Trials>
