# shellcheck shell=bash
# Slurm lists QOS, and what a change touched, in orders of its database's own. Names here are chosen to agree.
manager() { timeout 20 sacctmgr -i "$@"; }
quietly() { manager "$@" >/dev/null; }
sorted() { manager "$@" | sort; }
answering() { printf '%s\n' "$1" | timeout 40 sacctmgr "${@:2}"; }

case_adding_qos() {
  try manager add qos quick
  try manager add qos quick
  try manager add qos quick,Slow priority=5
  try manager create qos name=top description='all of them' priority=10 maxwall=2:00:00 \
    maxtres=cpu=4,mem=8G,node=1 maxtrespu=cpu=8 maxtrespa=cpu=9 grptres=cpu=20,billing=4 maxjobspu=2 maxjobspa=3 \
    maxsubmitjobsperuser=4 maxsubmitjobsperaccount=5 grpjobs=6 grpsubmit=7 preempt=quick,slow \
    preemptmode=requeue gracetime=300 usagefactor=0.5 flags=denyonlimit,partitiontimelimit,partitionmaxnodes
  try manager add qos wide maxcpus=4 maxnodes=2 maxcpusperuser=5 maxnodesperuser=3 grpcpus=7 grpnodes=8 \
    grpmem=1000 maxjobs=3 maxsubmit=9 maxwall=1-0
  try manager -P show qos
  try manager -P show qos wide format=name,desc,maxcpus,maxnodes,grpmem,grpcpus,maxjobs,maxsubmit,maxcpuspu
}

case_modifying_qos() {
  try manager modify qos wide set maxtres=mem=1536M priority=4
  try manager modify qos where name=wide set maxtres=cpu=-1 maxwall=-1 maxjobspu=-1 priority=-1 gracetime=-1 \
    usagefactor=-1 grptres=cpu=-1,node=-1,mem=-1
  try manager -P show qos wide
  try manager mod qos wide set preempt+=quick flags+=denyonlimit
  try manager update qos set preempt+=slow flags+=partitiontimelimit preemptmode=cancel where name=wide
  try manager -P show qos wide format=preempt,flags,preemptmode
  try manager modify qos wide set preempt-=quick flags-=denyonlimit
  try manager -P show qos wide format=preempt,flags,preemptmode
  try manager modify qos wide set preempt= flags=-1 preemptmode=cluster description=new
  try manager -P show qos wide format=preempt,flags,preemptmode,desc
}

case_adding_accounts() {
  try manager add account Phys
  try manager add account phys
  try manager add account chem,bio description='wet labs' organization=sci fairshare=10 maxjobs=5 maxsubmit=10 \
    maxwall=60 maxtres=cpu=8 grptres=cpu=16,mem=10G grpjobs=3 grpsubmit=20 qos=normal,quick defaultqos=quick \
    cluster=allot
  try manager add account theo parent=phys
  try manager add account name=org parent=chem
  try manager add account phys,new set maxjobs=1
  try manager -P show account
}

case_adding_users() {
  try manager add user daemon account=phys
  try manager add user daemon account=phys
  try manager add user daemon account=chem
  try manager add user bin,sys account=chem,theo defaultaccount=theo fairshare=3 maxjobs=2 qos+=slow
  try manager add user Ghost account=phys
  try manager add user games defaultaccount=org
  try manager add user lp account=phys defaultaccount=chem
  try manager -P show user
}

case_the_tree() {
  try manager -P show assoc
  try manager show assoc tree format=account,user,parentname
  try manager show assoc account=theo tree format=account,user
  try manager -P show assoc wopl user=daemon,bin account=chem format=account,user,maxjobs,maxwall,defaultqos
  try manager -P show assoc account=phys withsub format=account,user
  try manager -P show assoc parent=phys format=account,user
  try manager -P show user games withassoc
  try manager -P show account org withassoc
}

case_modifying_accounts() {
  try manager modify account new set fairshare=20 maxwall=1:00:00
  try manager modify account where name=new set description=newer organization=uni
  try manager modify account new set description=newest maxjobs=-1
  try manager modify account new set parent=chem
  try manager -P show account new withassoc format=descr,org,parentname,share,maxjobs,maxwall,qos
  try quietly modify account phys set qos+=top
  try manager -P show assoc account=phys withsub format=account,user,qos
  try quietly modify account phys set qos-=top
  try quietly modify account chem set fairshare=-1 maxjobs=-1 defaultqos=-1
  try quietly modify cluster allot set maxsubmit=1000
  try manager -P show cluster format=cluster,maxsubmit
  try manager -P show assoc format=account,user,share,maxjobs,maxsubmit,qos,defaultqos
}

case_modifying_users() {
  try manager modify user games set maxjobs=1
  try manager modify user where name=daemon account=phys set qos=quick,slow defaultqos=slow maxcpus=2
  try manager modify user daemon set defaultaccount=chem
  try manager modify user games set defaultaccount=org fairshare=2
  try quietly modify user where account=theo set maxsubmit=3
  try manager modify user root set maxjobs=7
  try sorted -nP show assoc user=root,daemon,games,sys \
    format=account,user,share,maxjobs,maxsubmit,maxtres,qos,defaultqos
  try manager -P show user daemon
}

case_mistakes() {
  refused manager modify qos quick set preempt=nosuch
  refused manager modify qos quick set maxwall=x
  refused manager modify qos quick set preemptmode=x
  refused manager modify qos quick
  refused manager modify user daemon set nosuch=3
  refused manager modify user daemon set defaultqos=nosuch
  refused manager modify account chem set parent=nosuch
  refused manager add qos
  refused manager add account
  refused manager add account x nosuch=1
  refused manager add account x parent=nosuch
  refused manager add account x cluster=nosuch
  refused manager add user man
  refused manager add user account=phys
  refused manager add user man account=nosuch
  refused manager delete user
  refused manager delete account root
  refused manager delete qos slow
  refused manager -r add account x
  manager add cluster allot || true # allot exits with 0, and Slurm with 1
  try manager modify qos nosuch set priority=1
  try manager modify account nosuch set maxjobs=1
  try manager modify user nosuch set maxjobs=1
  try manager delete user nosuch
  try manager delete qos nosuch
}

case_the_question() {
  try answering y add account yes
  try answering n add account no
  try answering '' modify account yes set maxjobs=2
  try manager -P show assoc account=yes,no format=account,maxjobs
  try answering y delete account yes
}

case_deleting() {
  try manager delete user daemon account=phys
  try manager delete user ghost
  try manager remove account new
  try manager delete account org
  try manager delete qos slow
  try manager -P show qos format=name,preempt
  try manager -P show assoc format=account,user,qos
  try manager -P show user
}

case_transactions() {
  try manager -P show transactions action='Add QOS' format=action,actor,where
  try manager show transactions actor=nobody
}

case_other_users() {
  needs_root
  refused as_nobody sacctmgr -i modify qos top set priority=1
  refused as_nobody sacctmgr -i delete qos top
  try as_nobody sacctmgr -nP show qos top format=name,priority
}
